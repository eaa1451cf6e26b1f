import type { GameStart } from "../../game/LiveGame";
import { gameCopy, knownExe } from "../../storage/library";

export interface LevelSet {
  /** What the settings and the game in progress know it by. */
  id: string;
  name: string;
  start: GameStart;
}

export const OWN_SET: LevelSet = { id: "own", name: "Godmom", start: { art: "own" } };

/** The sets that can be played now, or `undefined` until storage has been read. */
export function levelSets(): LevelSet[] | undefined {
  if (!gameCopy.isLoaded) return undefined;
  const copy = gameCopy.value;
  const sets = [OWN_SET];
  if (knownExe(copy)) sets.push({ id: "original", name: "F.Godmom", start: { art: "original", level: "title" } });
  if (knownExe(copy) && copy?.extraLevels) {
    const start: GameStart = { art: "original", level: "title", levels: copy.extraLevels, isExtra: true };
    sets.push({ id: "extra", name: "EXTRASCR.FGM", start });
  }
  return sets;
}

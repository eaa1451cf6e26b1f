import { useEffect, useState } from "preact/hooks";
import type { GameStart } from "../../game/LiveGame";
import { type PlayableSet, playableSets } from "../../storage/levelSets";
import { gameCopy, knownExe } from "../../storage/library";
import { report } from "../../ui/notices";

export interface LevelSet {
  /** What the settings and the game in progress know it by. */
  id: string;
  name: string;
  start: GameStart;
}

export const OWN_SET: LevelSet = { id: "own", name: "Godmom", start: { art: "own" } };

/** The sets that can be played now, or `undefined` until storage has been read. */
export function useLevelSets(): LevelSet[] | undefined {
  // They are read once, so that drawing in another tab does not start the game here again.
  const [drawn, setDrawn] = useState<PlayableSet[]>();
  useEffect(() => {
    playableSets().then(setDrawn, (cause: unknown) => {
      report(cause);
      setDrawn([]);
    });
  }, []);
  if (!gameCopy.isLoaded || !drawn) return undefined;
  const copy = gameCopy.value;
  const sets = [OWN_SET];
  if (knownExe(copy)) sets.push({ id: "original", name: "F.Godmom", start: { art: "original", level: "title" } });
  if (knownExe(copy) && copy?.extraLevels) {
    const start: GameStart = { art: "original", level: "title", levels: copy.extraLevels, isExtra: true };
    sets.push({ id: "extra", name: "F.Godmom's extra levels", start });
  }
  return [...sets, ...drawn.map(({ id, name, text, level }) => ({ id, name, start: { levels: text, level } }))];
}

/** What the editor takes from the engine when it starts. */

import type { Engine } from "../../engine/client";
import type { SavedLevel, SavedSet } from "../../storage/levelSets";
import { type GameCopy, knownExe } from "../../storage/library";

export interface Kit {
  engine: Engine;
  /** The levels of a new set. */
  blank: SavedLevel[];
  /** The sets that come with the game, to start from. */
  builtIn: SavedSet[];
}

export async function loadKit(engine: Engine, copy: GameCopy | null): Promise<Kit> {
  const [exe, file] = [knownExe(copy), copy?.extraLevels];
  const builtIn: SavedSet[] = [{ id: "own", name: "Teaching levels", levels: await engine.builtInLevelList() }];
  if (exe) builtIn.push({ id: "original", name: "F.Godmom’s levels", levels: await engine.builtInLevelList(exe) });
  // A damaged EXTRASCR.FGM must not keep the editor from starting. It is just not offered.
  const extra = file && (await engine.readLevelList(file).catch(() => undefined));
  if (extra) builtIn.push({ id: "extra", name: "F.Godmom’s extra levels", levels: extra, file });
  return { engine, blank: await engine.blankLevelList(), builtIn };
}

/** Opens level files and pasted text, always as a new set. */

import { type Engine, withEngine } from "../../engine/client";
import type { Bytes, NamedBytes } from "../../files/bytes";
import { go } from "../../shell/route";
import { isKnownTile, type SavedLevel } from "../../storage/levelSets";
import { notify } from "../../ui/notices";
import { addSet, currentSet } from "./place";

export function countUnknownTiles(levels: SavedLevel[]): number {
  return levels.reduce((count, { tiles }) => count + tiles.filter((tile) => !isKnownTile(tile)).length, 0);
}

export async function openAsSet(engine: Engine, name: string, bytes: Bytes): Promise<void> {
  const levels = await engine.readLevelList(bytes);
  await addSet({ name, levels, ...((await engine.isBinaryLevelFile(bytes)) && { file: bytes }) });
  const unknown = countUnknownTiles(levels);
  const warning = unknown > 0 ? ` It has unknown tiles (${unknown}), which are kept and marked.` : "";
  notify(`“${currentSet.peek().name}” is open as a new set.${warning}`);
}

export async function openLevels({ name, bytes }: NamedBytes): Promise<void> {
  await withEngine("play", (engine) => openAsSet(engine, name.replace(/(?<=.)\.\w+$/, ""), bytes));
  go("editor");
}

/** Changes to the levels of the current set, with undo and redo. Each tab undoes only what was done in it. */

import { computed, signal } from "@preact/signals";
import { editSets, type LevelPatch, type SavedLevel } from "../../storage/levelSets";
import { currentSet, levelIndex, showLevel } from "./place";

interface Change {
  patches: LevelPatch[];
  inverse: LevelPatch[];
  /** The level that showed before the change, and after it. */
  before: number;
  after: number;
  /** Changes in a row that have the same group are undone as one. */
  group?: string;
}

interface History {
  done: Change[];
  undone: Change[];
}

const MOST_UNDONE = 1000;

const histories = signal<Record<string, History>>({});
const history = computed((): History => histories.value[currentSet.value.id] ?? { done: [], undone: [] });

export const canUndo = computed(() => history.value.done.length > 0);
export const canRedo = computed(() => history.value.undone.length > 0);

function difference(index: number, old: SavedLevel, next: SavedLevel): LevelPatch {
  const { tiles, ...notes } = next;
  const changedNotes = Object.entries(notes).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name as keyof SavedLevel]),
  );
  const changedTiles = [...tiles.entries()].filter(([place, tile]) => tile !== old.tiles[place]);
  return {
    index,
    ...Object.fromEntries(changedNotes),
    ...(changedTiles.length > 0 && { tiles: Object.fromEntries(changedTiles) }),
  };
}

function differences(old: SavedLevel[], next: SavedLevel[]): LevelPatch[] {
  const patches = next.flatMap((level, index) =>
    old[index] === level ? [] : difference(index, old[index] ?? level, level),
  );
  return patches.filter((patch) => Object.keys(patch).length > 1);
}

function apply(patches: LevelPatch[], shown: number, next: History): void {
  const { id } = currentSet.peek();
  histories.value = { ...histories.peek(), [id]: next };
  editSets({ kind: "patch", id, patches });
  if (shown !== levelIndex.peek()) showLevel(shown);
}

/** Replaces the set's levels as one change, and shows the one with the index `after`. */
export function changeLevels(levels: SavedLevel[], after: number = levelIndex.peek(), group?: string): void {
  const old = currentSet.peek().levels;
  const patches = differences(old, levels);
  if (patches.length === 0) return;
  const { done } = history.peek();
  const last = done.at(-1);
  const isContinued = group !== undefined && last?.group === group && last.after === after;
  const inverse = isContinued ? last.inverse : differences(levels, old);
  const earlier = isContinued ? done.slice(0, -1) : done.slice(1 - MOST_UNDONE);
  const change = { patches, inverse, before: levelIndex.peek(), after, group };
  apply(patches, after, { done: [...earlier, change], undone: [] });
}

export function changeLevel(change: Partial<SavedLevel>, group?: string): void {
  const shown = levelIndex.peek();
  const levels = currentSet.peek().levels.map((level, index) => (index === shown ? { ...level, ...change } : level));
  changeLevels(levels, shown, group);
}

export function undo(): void {
  const { done, undone } = history.peek();
  const change = done.at(-1);
  if (change) apply(change.inverse, change.before, { done: done.slice(0, -1), undone: [...undone, change] });
}

export function redo(): void {
  const { done, undone } = history.peek();
  const change = undone.at(-1);
  if (change) apply(change.patches, change.after, { done: [...done, change], undone: undone.slice(0, -1) });
}

export function deleteSet(id: string): void {
  const { [id]: _, ...others } = histories.peek();
  histories.value = others;
  editSets({ kind: "delete", id });
}

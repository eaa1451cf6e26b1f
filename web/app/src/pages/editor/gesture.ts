/** What a tool does between a press and a release. Mouse, touch and keyboard all work through this. */

import { computed, signal } from "@preact/signals";
import { GAP } from "../../storage/levelSets";
import { announce } from "./announce";
import {
  type Area,
  areaBetween,
  type Cell,
  cellsOf,
  contains,
  filledWith,
  isSameCell,
  lineBetween,
  movedTo,
  nearestInLevel,
  outlineOf,
  regionAround,
  tileAt,
  WHOLE_LEVEL,
  withPlaced,
} from "./grid";
import { changeLevel } from "./history";
import { currentLevel, levelIndex, placeKey } from "./place";
import { drop, type Floating, flattened, lift, select, selection } from "./selection";
import { singleTiles, tileName } from "./tiles";
import { chooseTile, chosenTile, chosenTool, TOOLS, type Tool } from "./tools";

interface Gesture {
  tool: Tool;
  tile: number;
  start: Cell;
  /** Where it is now, which may be outside the level. */
  end: Cell;
  /** The cells of the level that it has passed. */
  path: Cell[];
  /** The selection, if that is being moved. */
  lifted?: Floating;
}

export const gesture = signal<Gesture | undefined>(undefined);
export const cursor = signal<Cell>({ x: 0, y: 8 });
/** A finger has no cursor. */
export const isCursorShown = signal(false);

function movedPiece({ start, end }: Gesture, lifted: Floating): Floating {
  const { area } = lifted;
  return { ...lifted, area: movedTo(area, { x: area.x + end.x - start.x, y: area.y + end.y - start.y }) };
}

function drawnCells({ tool, start, end: anywhere, path }: Gesture, tiles: Uint8Array): Cell[] {
  const end = nearestInLevel(anywhere);
  switch (tool) {
    case "paint":
    case "erase":
      return path;
    case "line":
      return lineBetween(start, end);
    case "rectangle":
      return outlineOf(areaBetween(start, end));
    case "block":
      return cellsOf(areaBetween(start, end));
    case "fill":
      return regionAround(tiles, end);
    default:
      return [];
  }
}

function tilesAfter(made: Gesture, tiles: Uint8Array): Uint8Array {
  if (made.lifted) return flattened(movedPiece(made, made.lifted));
  const singles = singleTiles(levelIndex.peek());
  const cells = drawnCells(made, tiles);
  // There is only one fairy, so with any tool she follows the pointer and leaves no trail.
  const isSingle = singles.includes(made.tile) && cells.length > 0;
  return withPlaced(tiles, filledWith(made.tile, isSingle ? [nearestInLevel(made.end)] : cells), singles);
}

/** The level and the selection as they would be if the gesture ended now. */
export const shownTiles = computed(() =>
  gesture.value ? tilesAfter(gesture.value, currentLevel.value.tiles) : currentLevel.value.tiles,
);
export const shownSelection = computed((): Area | undefined => {
  const made = gesture.value;
  if (made?.tool !== "select") return selection.value;
  return made.lifted ? movedPiece(made, made.lifted).area : areaBetween(made.start, nearestInLevel(made.end));
});

export function describeCell(cell: Cell): string {
  return `Row ${cell.y + 1}, column ${cell.x + 1}: ${tileName(tileAt(shownTiles.peek(), cell))}.`;
}

export function press(cell: Cell, tool: Tool = chosenTool.peek()): void {
  const area = selection.peek();
  const lifted = tool === "select" && area && contains(area, cell) ? lift(area) : undefined;
  const tile = tool === "erase" ? GAP : chosenTile.peek();
  cursor.value = cell;
  gesture.value = { tool, tile, start: cell, end: cell, path: [cell], lifted };
}

/** Moves the cursor, and with it the gesture if there is one. */
export function moveTo(cell: Cell): void {
  const made = gesture.peek();
  if (!isSameCell(cursor.peek(), nearestInLevel(cell))) cursor.value = nearestInLevel(cell);
  if (!made || isSameCell(made.end, cell)) return;
  // A fast stroke reports only a few points, so the cells between them are filled in.
  const isNew = (next: Cell): boolean => contains(WHOLE_LEVEL, next) && !made.path.some((old) => isSameCell(old, next));
  gesture.value = { ...made, end: cell, path: [...made.path, ...lineBetween(made.end, cell).filter(isNew)] };
}

export function release(): void {
  const made = gesture.peek();
  if (!made) return;
  const [tiles, area, end] = [shownTiles.peek(), shownSelection.peek(), nearestInLevel(made.end)];
  cancel();
  if (made.lifted) {
    drop(movedPiece(made, made.lifted));
    announce(`Moved. ${describeCell(end)}`);
  } else if (made.tool === "select") {
    select(area);
    announce(`Selected ${area?.width} by ${area?.height} tiles.`);
  } else if (made.tool === "pick") {
    chooseTile(tileAt(tiles, end));
  } else {
    changeLevel({ tiles });
    announce(`${TOOLS[made.tool].label} done. ${describeCell(end)}`);
  }
}

export function cancel(): void {
  gesture.value = undefined;
}

placeKey.subscribe(cancel);
chosenTool.subscribe(cancel);

/** The selected part of the level, and moving, copying, pasting and deleting it. */

import { effect, signal } from "@preact/signals";
import { GAP } from "../../storage/levelSets";
import { announce } from "./announce";
import { type Area, type Cell, cellsOf, filledWith, movedTo, type PlacedTile, tileAt, withPlaced } from "./grid";
import { changeLevel } from "./history";
import { currentLevel, levelIndex, placeKey } from "./place";
import { singleTiles } from "./tiles";
import { chooseTool, chosenTool } from "./tools";

/** Tiles taken from an area, placed relative to its corner. It has no gaps, so what lies behind it shows through. */
interface Piece {
  area: Area;
  tiles: PlacedTile[];
}

/** A piece that lies over the level. */
export interface Floating extends Piece {
  /** The level without it. */
  under: Uint8Array;
  /** The tiles that it takes away from the rest of the level if it has them, as a pasted fairy does. */
  singles?: number[];
}

export const selection = signal<Area | undefined>(undefined);
export const clipboard = signal<Piece | undefined>(undefined);
/** The selection as it was last moved or pasted. Moving it again uncovers what it covered. */
let dropped: Floating | undefined;

export function select(area: Area | undefined): void {
  selection.value = area;
  dropped = undefined;
}

placeKey.subscribe(() => select(undefined));
effect(() => {
  if (chosenTool.value !== "select") select(undefined);
});

export function flattened({ area, tiles, under, singles }: Floating): Uint8Array {
  const placed = tiles.map(({ x, y, tile }) => ({ x: area.x + x, y: area.y + y, tile }));
  return withPlaced(under, placed, singles);
}

/** The selected `area` as a piece that can be moved. */
export function lift(area: Area): Floating {
  const level = currentLevel.peek().tiles;
  if (dropped && String(flattened(dropped)) === String(level)) return dropped;
  const tiles = cellsOf(area).map((cell) => ({ x: cell.x - area.x, y: cell.y - area.y, tile: tileAt(level, cell) }));
  return {
    area,
    tiles: tiles.filter(({ tile }) => tile !== GAP),
    under: withPlaced(level, filledWith(GAP, cellsOf(area))),
  };
}

export function drop(floating: Floating): void {
  changeLevel({ tiles: flattened(floating) });
  selection.value = floating.area;
  dropped = floating;
}

export function copySelection(): void {
  const area = selection.peek();
  if (area) clipboard.value = lift(area);
  announce(area ? "Copied." : "Nothing is selected.");
}

export function deleteSelection(): void {
  const area = selection.peek();
  if (!area) return;
  changeLevel({ tiles: lift(area).under });
  select(undefined);
  announce("Deleted.");
}

/** Pastes with the corner at `corner`: by default on the selection, or else where the piece was copied from. */
export function paste(corner: Cell | undefined = selection.peek()): void {
  const piece = clipboard.peek();
  if (!piece) {
    announce("Nothing has been copied.");
    return;
  }
  chooseTool("select");
  const area = movedTo(piece.area, corner ?? piece.area);
  drop({ area, tiles: piece.tiles, under: currentLevel.peek().tiles, singles: singleTiles(levelIndex.peek()) });
  announce("Pasted. It is selected, and can be moved.");
}

/** Places and shapes on a level's grid. */

import { GAP } from "../../storage/levelSets";

export const COLUMNS = 19;
export const ROWS = 9;

/** A column and a row, counted from 0 at the top left. It may lie outside the level. */
export interface Cell {
  x: number;
  y: number;
}

export interface Area extends Cell {
  width: number;
  height: number;
}

export interface PlacedTile extends Cell {
  tile: number;
}

export const WHOLE_LEVEL: Area = { x: 0, y: 0, width: COLUMNS, height: ROWS };

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function contains(area: Area, { x, y }: Cell): boolean {
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

export function isSameCell(a: Cell, b: Cell): boolean {
  return a.x === b.x && a.y === b.y;
}

export function nearestInLevel({ x, y }: Cell): Cell {
  return { x: clamp(x, 0, COLUMNS - 1), y: clamp(y, 0, ROWS - 1) };
}

/** `area` with its corner as near to `corner` as it can be without leaving the level. */
export function movedTo(area: Area, corner: Cell): Area {
  return { ...area, x: clamp(corner.x, 0, COLUMNS - area.width), y: clamp(corner.y, 0, ROWS - area.height) };
}

function placeOf({ x, y }: Cell): number {
  return x * ROWS + y;
}

export function tileAt(tiles: Uint8Array, cell: Cell): number {
  return tiles[placeOf(cell)] ?? GAP;
}

export function areaBetween(a: Cell, b: Cell): Area {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, width: Math.abs(a.x - b.x) + 1, height: Math.abs(a.y - b.y) + 1 };
}

export function cellsOf({ x, y, width, height }: Area): Cell[] {
  return Array.from({ length: width * height }, (_, at) => ({ x: x + Math.floor(at / height), y: y + (at % height) }));
}

export function outlineOf(area: Area): Cell[] {
  const inside = { x: area.x + 1, y: area.y + 1, width: area.width - 2, height: area.height - 2 };
  return cellsOf(area).filter((cell) => !contains(inside, cell));
}

export function lineBetween(from: Cell, to: Cell): Cell[] {
  const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
  const along = (start: number, end: number, step: number): number =>
    start + Math.round(((end - start) * step) / Math.max(steps, 1));
  return Array.from({ length: steps + 1 }, (_, step) => ({
    x: along(from.x, to.x, step),
    y: along(from.y, to.y, step),
  }));
}

/** The cells that hold the same tile as `start` and are joined to it side by side. */
export function regionAround(tiles: Uint8Array, start: Cell): Cell[] {
  const region = new Map([[placeOf(start), start]]);
  for (const { x, y } of region.values()) {
    for (const next of [
      { x: x - 1, y },
      { x: x + 1, y },
      { x, y: y - 1 },
      { x, y: y + 1 },
    ]) {
      if (contains(WHOLE_LEVEL, next) && tileAt(tiles, next) === tileAt(tiles, start)) region.set(placeOf(next), next);
    }
  }
  return [...region.values()];
}

/** `tiles` with `placed` put in. Placing one of the `singles` takes away any other of its kind. */
export function withPlaced(tiles: Uint8Array, placed: PlacedTile[], singles: number[] = []): Uint8Array {
  const moved = singles.filter((single) => placed.some(({ tile }) => tile === single));
  const result = tiles.map((tile) => (moved.includes(tile) ? GAP : tile));
  for (const cell of placed) result[placeOf(cell)] = cell.tile;
  return result;
}

export function filledWith(tile: number, cells: Cell[]): PlacedTile[] {
  return cells.map(({ x, y }) => ({ x, y, tile }));
}

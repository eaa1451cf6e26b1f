/** Which part of the level the board shows, and how large. */

import { computed, signal } from "@preact/signals";
import { type Cell, COLUMNS, clamp, ROWS } from "./grid";

/** Sides of a tile, in CSS pixels. */
const SMALLEST_TO_TAP = 26;
const EASY_TO_TAP = 44;
const LARGEST = 96;
export const ZOOM_STEP = 1.5;

/** The size of the board's window. */
export const boardSize = signal({ width: 0, height: 0 });
const chosenSide = signal<number | undefined>(undefined);
/** The point of the level, in tiles, that is as near to the middle of the window as the level's edges allow. */
const middle = signal<Cell>({ x: 0, y: ROWS });

const fittingSide = computed(() => Math.min(boardSize.value.width / COLUMNS, boardSize.value.height / ROWS));

/** The side of a tile, and where the level's corner lies in the window. */
export const view = computed(() => {
  const { width, height } = boardSize.value;
  const fitting = fittingSide.value;
  // The board starts with the whole level, or else with its whole height, if a finger can hit tiles of that size.
  const usual = [fitting, Math.min(height / ROWS, EASY_TO_TAP)].find((side) => side >= SMALLEST_TO_TAP) ?? EASY_TO_TAP;
  const side = Math.max(fitting, chosenSide.value ?? usual);
  const offset = (room: number, tiles: number, at: number): number =>
    tiles * side <= room ? (room - tiles * side) / 2 : clamp(room / 2 - at * side, room - tiles * side, 0);
  return { side, left: offset(width, COLUMNS, middle.value.x), top: offset(height, ROWS, middle.value.y) };
});

export const isZoomed = computed(() => view.value.side > fittingSide.value);
export const canZoomIn = computed(() => view.value.side < LARGEST);

// A size that suited the phone one way up does not suit it the other way.
computed(() => boardSize.value.width).subscribe(() => {
  chosenSide.value = undefined;
});

/** The point of the level, in tiles, at a pixel of the window. */
export function pointAt(pixel: Cell): Cell {
  const { side, left, top } = view.peek();
  return { x: (pixel.x - left) / side, y: (pixel.y - top) / side };
}

function middlePixel(): Cell {
  return { x: boardSize.peek().width / 2, y: boardSize.peek().height / 2 };
}

export function centreOn(point: Cell): void {
  middle.value = point;
}

/** Moves the level by so many pixels. */
export function panBy(x: number, y: number): void {
  centreOn(pointAt({ x: middlePixel().x - x, y: middlePixel().y - y }));
}

/** Zooms so that what is at `pixel` stays there. */
export function zoomBy(factor: number, pixel: Cell = middlePixel()): void {
  const point = pointAt(pixel);
  const side = Math.max(fittingSide.peek(), Math.min(view.peek().side * factor, LARGEST));
  chosenSide.value = side > fittingSide.peek() * 1.01 ? side : 0;
  centreOn({ x: point.x + (middlePixel().x - pixel.x) / side, y: point.y + (middlePixel().y - pixel.y) / side });
}

/** Pans as little as it takes to show a cell and its neighbours. */
export function reveal({ x, y }: Cell): void {
  const { side, left, top } = view.peek();
  const { width, height } = boardSize.peek();
  const shift = (start: number, room: number): number => clamp(0, side - start, room - start - 2 * side);
  panBy(shift(left + x * side, width), shift(top + y * side, height));
}

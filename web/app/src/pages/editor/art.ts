/** The game's pictures of the tiles, and drawing levels with them. */

import { signal } from "@preact/signals";
import type { Engine } from "../../engine/client";
import type { Bytes } from "../../files/bytes";
import { GAP, isKnownTile } from "../../storage/levelSets";
import { toBitmap } from "../../ui/Screen";
import { COLUMNS, cellsOf, tileAt, WHOLE_LEVEL } from "./grid";

interface Art {
  background: ImageBitmap;
  /** By object number. */
  objects: ImageBitmap[];
}

/** The side of a tile in the pictures, in pixels. */
export const SIDE = 32;

export const art = signal<Art | undefined>(undefined);

/** Takes the pictures from the user's copy, or without one our own. */
export async function loadArt(engine: Engine, copy: Bytes | undefined): Promise<void> {
  const { background, objects } = await engine.tileFrames(copy);
  art.value = { background: await toBitmap(background), objects: await Promise.all(objects.map(toBitmap)) };
}

/** Draws a tile in the square with this corner and side. */
export function drawTile(context: CanvasRenderingContext2D, tile: number, x: number, y: number, side: number): void {
  const picture = art.peek()?.objects[tile];
  if (picture && isKnownTile(tile)) {
    // Some pictures are larger than a tile, and have it in their middle.
    const margin = (length: number): number => Math.max(0, (length - SIDE) / 2);
    context.drawImage(picture, margin(picture.width), margin(picture.height), SIDE, SIDE, x, y, side, side);
  } else {
    Object.assign(context, { fillStyle: "#ffa08f", font: `bold ${side}px sans-serif`, textAlign: "center" });
    context.fillText("?", x + side / 2, y + side * 0.85);
  }
}

/** Draws a level over the whole of a canvas. */
export function drawLevel(context: CanvasRenderingContext2D, tiles: Uint8Array): void {
  const { width, height } = context.canvas;
  const [side, background] = [width / COLUMNS, art.peek()?.background];
  if (background) context.drawImage(background, 0, 0, width, height);
  for (const cell of cellsOf(WHOLE_LEVEL)) {
    const tile = tileAt(tiles, cell);
    if (tile !== GAP) drawTile(context, tile, cell.x * side, cell.y * side, side);
  }
}

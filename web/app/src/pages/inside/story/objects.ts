/** The game's numbered objects, and their pictures. */

import type { Frame, NumberedPictures } from "../../../engine/generated/analysis/engine";
import { range } from "../format";
import { type Colour, frameOf } from "../frames";

/** Each name holds from its number up to the next one. */
const NAMES: [number, string][] = [
  [0, "the fairy, walking right"],
  [6, "the fairy, walking left"],
  [12, "the fairy, falling"],
  [14, "the fairy, landing"],
  [15, "the fairy, raising her wand"],
  [17, "the fairy, climbing"],
  [19, "the first crab"],
  [22, "a brick"],
  [23, "the door"],
  [24, "an iron wall"],
  [25, "the key"],
  [26, "the warp key"],
  [27, "a wooden ladder"],
  [28, "an iron ladder"],
  [29, "a penny"],
  [30, "empty space"],
  [31, "a decoration"],
  [33, "the coin that gives a life"],
  [34, "a flash"],
  [35, "the second crab"],
  [38, "the third crab"],
];

export function objectName(object: number): string {
  return NAMES.findLast(([first]) => first <= object)?.[1] ?? "";
}

export interface Sprite {
  width: number;
  height: number;
  /** Colour numbers, row by row. */
  pixels: Uint8Array;
  palette: readonly Colour[];
}

export function spriteOf(pictures: NumberedPictures, object: number): Sprite {
  const [width, pixels] = pictures.objects[object] ?? [1, new Uint8Array(1)];
  return { width, height: pixels.length / width, pixels, palette: pictures.palette };
}

/**
 * Our own art has more colours in all than an EGA has, though no one picture does. This numbers a picture's colours
 * afresh, so that they fit in `bits` bits. A picture whose numbers fit already is left as it is.
 */
export function withinBits(sprite: Sprite, bits: number): Sprite {
  if (sprite.palette.length <= 2 ** bits) return sprite;
  const used = [...new Set([0, ...sprite.pixels])].sort((a, b) => a - b);
  const palette = used.map((number): Colour => sprite.palette[number] ?? [0, 0, 0]);
  return { ...sprite, pixels: sprite.pixels.map((number) => used.indexOf(number)), palette };
}

/** Only the bits of each colour number that are in `mask` count. */
export function spriteFrame({ width, height, pixels, palette }: Sprite, mask = 0xff): Frame {
  return frameOf(width, height, (at) => palette[(pixels[at] ?? 0) & mask]);
}

export function objectFrame(pictures: NumberedPictures, object: number): Frame {
  return spriteFrame(spriteOf(pictures, object));
}

function rowsOf({ width, height, pixels }: Sprite, colours: Uint32Array): Uint32Array[] {
  const all = new Uint32Array(pixels).map((number) => colours[number] ?? 0);
  return range(height).map((y) => all.subarray(y * width, (y + 1) * width));
}

/** Objects on the background colour, each given by its number and its top left corner. All must fit. */
export function sceneFrame(
  pictures: NumberedPictures,
  width: number,
  height: number,
  placed: [object: number, x: number, y: number][],
): Frame {
  const colours = new Uint32Array(
    frameOf(pictures.palette.length, 1, (number) => pictures.palette[number]).rgba.buffer,
  );
  const scene = new Uint32Array(width * height).fill(colours[0] ?? 0);
  // A level has each object many times, so its colours are looked up once and its rows then copied whole.
  const rowsOfObject: Uint32Array[][] = [];
  for (const [object, left, top] of placed) {
    rowsOfObject[object] ??= rowsOf(spriteOf(pictures, object), colours);
    rowsOfObject[object].forEach((row, y) => {
      scene.set(row, (top + y) * width + left);
    });
  }
  return { width, height, rgba: new Uint8Array(scene.buffer) };
}

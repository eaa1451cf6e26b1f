import type { Frame } from "../../engine/generated/analysis/engine";

export type Colour = readonly [red: number, green: number, blue: number];

const BLACK: Colour = [0, 0, 0];

/** A picture whose pixels are `colourAt`, counted row by row from the top left. */
export function frameOf(width: number, height: number, colourAt: (index: number) => Colour | undefined): Frame {
  const rgba = new Uint8Array(width * height * 4).fill(255);
  for (let index = 0; index < width * height; index++) {
    const colour = colourAt(index) ?? BLACK;
    rgba[index * 4] = colour[0];
    rgba[index * 4 + 1] = colour[1];
    rgba[index * 4 + 2] = colour[2];
  }
  return { width, height, rgba };
}

/** A worker that draws a program with a pixel for each byte. There are up to 200,000, too many for the main thread. */

import type { Frame, GameParts } from "../../../engine/generated/analysis/engine";
import { pixelsIn } from "../../../engine/transfer";
import { type Colour, frameOf } from "../frames";
import { findMatches } from "./matches";

export type Program = Pick<GameParts, "file" | "image" | "distances">;

export interface ByteMaps {
  /** The unpacker's, or for a program that is not packed, the repeats that were found in it. */
  distances: Uint16Array;
  /** How much of the program is in matches. */
  percentCopied: number;
  /** The file, if it is packed. */
  onDisk?: Frame;
  inMemory: Frame;
}

const LITERAL: Colour = [0xff, 0xd1, 0x66];
const MATCH: Colour = [0x5e, 0xe0, 0xd0];
const PACKED: Colour = [0xff, 0x8f, 0xb8];

/** A larger byte is a brighter shade of its colour. */
function draw(bytes: Uint8Array, width: number, colourAt: (at: number) => Colour): Frame {
  return frameOf(width, Math.ceil(bytes.length / width), (at) => {
    const byte = bytes[at];
    if (byte === undefined) return undefined;
    const [colour, share] = [colourAt(at), 0.3 + 0.7 * Math.sqrt(byte / 255)];
    return [colour[0] * share, colour[1] * share, colour[2] * share];
  });
}

addEventListener("message", ({ data }: MessageEvent<Program>) => {
  const isPacked = data.distances.length > 0;
  const distances = isPacked ? data.distances : findMatches(data.image);
  const width = isPacked ? 384 : 128;
  const maps: ByteMaps = {
    distances,
    percentCopied: Math.round((100 * distances.filter(Boolean).length) / distances.length),
    onDisk: isPacked ? draw(data.file, width, () => PACKED) : undefined,
    inMemory: draw(data.image, width, (at) => (distances[at] ? MATCH : LITERAL)),
  };
  postMessage(maps, { transfer: pixelsIn(maps) });
});

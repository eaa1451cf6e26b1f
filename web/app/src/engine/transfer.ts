/** Hands the pixels in an engine's results over to the page. Copying them would take the main thread milliseconds. */

import { transferHandlers } from "comlink";

/** The pixels of every `Frame` within `value`. */
export function pixelsIn(value: unknown): ArrayBuffer[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  if ("rgba" in value && value.rgba instanceof Uint8Array) return [value.rgba.buffer as ArrayBuffer];
  return Object.values(value).flatMap(pixelsIn);
}

/** Both sides must know the handler, but the page keeps the frames that it sends. */
export function transferFrames(side: "engine" | "page"): void {
  transferHandlers.set("frames", {
    canHandle: (value): value is unknown => side === "engine" && pixelsIn(value).length > 0,
    serialize: (value) => [value, pixelsIn(value)],
    deserialize: (value) => value,
  });
}

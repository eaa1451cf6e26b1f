/** Frames as picture files. */

import type { Frame } from "../../engine/generated/emulator/engine";
import { paint } from "../../ui/Screen";

function canvasOf(frame: Frame | undefined): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  paint(canvas, frame);
  return canvas;
}

/** A small picture, as a data address. */
export function thumbnail(frame: Frame | undefined): string {
  const small = Object.assign(document.createElement("canvas"), { width: 160, height: 120 });
  small.getContext("2d")?.drawImage(canvasOf(frame), 0, 0, small.width, small.height);
  return small.toDataURL("image/jpeg");
}

export async function toPng(frame: Frame): Promise<Uint8Array> {
  const blob = await new Promise<Blob | null>((resolve) => canvasOf(frame).toBlob(resolve));
  if (!blob) throw new Error("The browser could not make the picture.");
  return new Uint8Array(await blob.arrayBuffer());
}

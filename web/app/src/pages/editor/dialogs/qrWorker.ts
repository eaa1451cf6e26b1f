/** A worker that makes QR codes. Choosing a code's best mask takes too long for the main thread of a slow phone. */

import { encode } from "uqr";

export interface QrShape {
  /** The side, in modules. */
  size: number;
  /** The dark modules, as an SVG path. */
  path: string;
}

addEventListener("message", ({ data: text }: MessageEvent<string>) => {
  // The standard asks for a quiet zone of four modules.
  const { data, size } = encode(text, { ecc: "M", border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  postMessage({ size, path: squares.join("") } satisfies QrShape);
});

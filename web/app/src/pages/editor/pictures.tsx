/** Canvases that show a level or one tile. They are decoration: whatever holds one gives it a name. */

import type { JSX, RefObject } from "preact";
import { type Inputs, useLayoutEffect, useRef } from "preact/hooks";
import { GAP } from "../../storage/levelSets";
import { useRelease } from "../../ui/Screen";
import { art, drawLevel, drawTile, SIDE } from "./art";
import { COLUMNS, ROWS } from "./grid";

/** A canvas that is drawn again when `inputs` or the art change. One that `canWait` is drawn in a task of its own. */
function useDrawing(
  draw: (context: CanvasRenderingContext2D) => void,
  inputs: Inputs,
  canWait = false,
): RefObject<HTMLCanvasElement | null> {
  const canvas = useRef<HTMLCanvasElement>(null);
  useRelease(canvas);
  useLayoutEffect(() => {
    const element = canvas.current;
    const redraw = (): void => {
      const context = element?.getContext("2d");
      context?.clearRect(0, 0, context.canvas.width, context.canvas.height);
      if (context) draw(context);
    };
    const timer = canWait ? setTimeout(redraw) : void redraw();
    element?.addEventListener("contextrestored", redraw);
    return () => {
      clearTimeout(timer);
      element?.removeEventListener("contextrestored", redraw);
    };
  }, [art.value, ...inputs]);
  return canvas;
}

/** A small picture is one of many, so it has half the resolution and does not hold the page up. */
export function LevelPicture({ tiles, isSmall }: { tiles: Uint8Array; isSmall?: boolean }): JSX.Element {
  const side = isSmall ? SIDE / 2 : SIDE;
  const canvas = useDrawing((context) => drawLevel(context, tiles), [String(tiles)], isSmall);
  return <canvas ref={canvas} class="level-picture" width={COLUMNS * side} height={ROWS * side} />;
}

export function TilePicture({ tile }: { tile: number }): JSX.Element {
  const canvas = useDrawing((context) => tile === GAP || drawTile(context, tile, 0, 0, SIDE), [tile], true);
  return <canvas ref={canvas} class={tile === GAP ? "tile-picture gap" : "tile-picture"} width={SIDE} height={SIDE} />;
}

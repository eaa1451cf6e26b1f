import type { ReadonlySignal } from "@preact/signals";
import type { JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Frame } from "../engine/generated/play/engine";
import { notify, warn } from "./notices";

interface Props {
  /** What a screen reader says that the picture is. */
  label: string;
  /** A signal, so that a new frame redraws the canvas and nothing else. */
  frame: ReadonlySignal<Frame | undefined>;
  /** Width over height. By default the pixels are square. A PC's monitor is 4 / 3 in every mode. */
  aspect?: number;
  class?: string;
}

function toImageData({ width, height, rgba }: Frame): ImageData {
  return new ImageData(new Uint8ClampedArray(rgba.buffer), width, height);
}

export function toBitmap(frame: Frame): Promise<ImageBitmap> {
  return createImageBitmap(toImageData(frame));
}

export function paint(canvas: HTMLCanvasElement | null, frame: Frame | undefined): void {
  if (!canvas || !frame || frame.width === 0) return;
  const { width, height } = frame;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) warn("The browser gave this page no graphics context, so pictures cannot be shown.");
  context?.putImageData(toImageData(frame), 0, 0);
}

/**
 * Frees a canvas's pixels once its component has gone, in a task of its own. Otherwise the garbage collector frees those
 * of a whole page in one.
 */
export function useRelease(canvas: RefObject<HTMLCanvasElement | null>): void {
  useEffect(() => {
    const element = canvas.current;
    return () => void setTimeout(() => element && Object.assign(element, { width: 0, height: 0 }));
  }, []);
}

/** A canvas that shows the engine's frames. It is as wide as its parent. */
export function Screen({ label, frame, aspect, class: extra = "" }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useRelease(canvas);
  // `useSignalEffect` would put the painting off until the display's next frame, whose task has the most to do already.
  useLayoutEffect(() => frame.subscribe((shown) => paint(canvas.current, shown)), [frame]);
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const life = new AbortController();
    const lost = "The browser has lost its graphics context. The picture comes back with it, and nothing else is lost.";
    element.addEventListener("contextlost", () => notify(lost), life);
    element.addEventListener("contextrestored", () => paint(element, frame.peek()), life);
    const observer = new ResizeObserver(() => {
      element.dataset.smooth = String(element.clientWidth * devicePixelRatio < 2 * element.width);
    });
    observer.observe(element);
    return () => {
      life.abort();
      observer.disconnect();
    };
  }, [frame]);
  return (
    <canvas ref={canvas} class={`screen ${extra}`} style={{ aspectRatio: aspect }} role="img" aria-label={label} />
  );
}

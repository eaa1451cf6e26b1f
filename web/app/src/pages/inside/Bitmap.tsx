import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Frame } from "../../engine/generated/analysis/engine";
import { Screen } from "../../ui/Screen";

interface Props {
  label: string;
  frame: Frame;
  /** Gets the pixel under the mouse, or under a finger. */
  onPoint?: (x: number, y: number) => void;
  /** Whether a mouse points without a click. */
  followsMouse?: boolean;
  /** Rectangles to outline, in pixels: x, y, width and height. */
  marks?: [number, number, number, number][];
  children?: ComponentChildren;
}

/** A picture that can be pointed at. Whoever uses that must also give the keyboard a way, such as a slider. */
export function Bitmap({ label, frame, onPoint, followsMouse, marks = [], children }: Props): JSX.Element {
  const shown = useSignal(frame);
  useLayoutEffect(() => {
    shown.value = frame;
  }, [frame]);
  const point = (event: PointerEvent): void => {
    if (!onPoint || (event.buttons === 0 && !followsMouse)) return;
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const within = (share: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    const x = within((event.clientX - box.left) / box.width, frame.width);
    onPoint(x, within((event.clientY - box.top) / box.height, frame.height));
  };
  const across = (pixels: number): string => `${(100 * pixels) / frame.width}%`;
  const down = (pixels: number): string => `${(100 * pixels) / frame.height}%`;
  return (
    <span class={onPoint ? "bitmap pointable" : "bitmap"} onPointerDown={point} onPointerMove={point}>
      <Screen label={label} frame={shown} />
      {marks.map(([x, y, width, height], index) => (
        <span
          key={index}
          class="bitmap-mark"
          style={{ left: across(x), top: down(y), width: across(width), height: down(height) }}
        />
      ))}
      {children}
    </span>
  );
}

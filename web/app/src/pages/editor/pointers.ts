/** Mouse, pen and fingers on the board: one pointer draws, and two fingers zoom and pan. */

import { cancel, gesture, isCursorShown, moveTo, press, release } from "./gesture";
import { type Cell, contains, WHOLE_LEVEL } from "./grid";
import { boardSize, isZoomed, panBy, pointAt, zoomBy } from "./zoom";

const RIGHT_BUTTON = 2;
/** A stroke of no more cells than this is taken back when a second finger lands, since it was the start of a pinch. */
const ACCIDENTAL_CELLS = 2;
/** A stroke that comes within this many pixels of the window's edge pans the level, at so many pixels a millisecond. */
const EDGE = 10;
const EDGE_SPEED = 0.25;

function cellAt(pixel: Cell): Cell {
  const { x, y } = pointAt(pixel);
  return { x: Math.floor(x), y: Math.floor(y) };
}

function pinch(from: Cell, to: Cell, otherFinger: Cell): void {
  const distance = ({ x, y }: Cell): number => Math.max(1, Math.hypot(x - otherFinger.x, y - otherFinger.y));
  zoomBy(distance(to) / distance(from), { x: (from.x + otherFinger.x) / 2, y: (from.y + otherFinger.y) / 2 });
  panBy((to.x - from.x) / 2, (to.y - from.y) / 2);
}

/** Listens to the pointers on `board` until `signal` aborts. */
export function followPointers(board: HTMLElement, signal: AbortSignal): void {
  /** Where each pointer that is down was last. */
  const down = new Map<number, Cell>();
  let drawing: number | undefined;

  const pixelOf = ({ clientX, clientY }: MouseEvent): Cell => {
    const { left, top } = board.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  const panAtEdges = (pointer: number, before: number): void => {
    requestAnimationFrame((now) => {
      const pixel = down.get(pointer);
      if (drawing !== pointer || !pixel || signal.aborted) return;
      const { width, height } = boardSize.peek();
      const push = (at: number, room: number): number =>
        (Number(at < EDGE) - Number(at > room - EDGE)) * EDGE_SPEED * Math.max(0, now - before);
      // A tap near the edge is only a tap.
      if (isZoomed.peek() && (gesture.peek()?.path.length ?? 0) > 1) {
        panBy(push(pixel.x, width), push(pixel.y, height));
        moveTo(cellAt(pixel));
      }
      panAtEdges(pointer, now);
    });
  };

  const onDown = (event: PointerEvent): void => {
    const pixel = pixelOf(event);
    board.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixel);
    isCursorShown.value = event.pointerType !== "touch";
    if (down.size > 1) {
      if ((gesture.peek()?.path.length ?? 0) <= ACCIDENTAL_CELLS) cancel();
      release();
      drawing = undefined;
    } else if ([0, RIGHT_BUTTON].includes(event.button) && contains(WHOLE_LEVEL, cellAt(pixel))) {
      drawing = event.pointerId;
      press(cellAt(pixel), event.button === RIGHT_BUTTON ? "erase" : undefined);
      panAtEdges(drawing, performance.now());
    }
  };

  const onMove = (event: PointerEvent): void => {
    const [from, to] = [down.get(event.pointerId), pixelOf(event)];
    if (!from) {
      if (gesture.peek()) return;
      isCursorShown.value = contains(WHOLE_LEVEL, cellAt(to));
      moveTo(cellAt(to));
      return;
    }
    down.set(event.pointerId, to);
    const otherFinger = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (otherFinger) pinch(from, to, otherFinger);
    else if (drawing === undefined) panBy(to.x - from.x, to.y - from.y);
    else for (const point of [...(event.getCoalescedEvents?.() ?? []), event]) moveTo(cellAt(pixelOf(point)));
  };

  const onUp = (event: PointerEvent): void => {
    down.delete(event.pointerId);
    if (event.pointerId !== drawing) return;
    drawing = undefined;
    release();
  };

  const onWheel = (event: WheelEvent): void => {
    if (event.ctrlKey) zoomBy(Math.exp(-event.deltaY / 300), pixelOf(event));
    else if (isZoomed.peek()) panBy(-event.deltaX, -event.deltaY);
    else return;
    event.preventDefault();
  };

  const onLeave = (): void => {
    isCursorShown.value = false;
  };

  board.addEventListener("pointerdown", onDown, { signal });
  board.addEventListener("pointermove", onMove, { signal });
  board.addEventListener("pointerup", onUp, { signal });
  board.addEventListener("pointercancel", onUp, { signal });
  board.addEventListener("pointerleave", onLeave, { signal });
  board.addEventListener("wheel", onWheel, { signal, passive: false });
  board.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
}

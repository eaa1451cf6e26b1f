/** Dragging a note: up and down for its pitch, sideways for its place, and by its handle for its length. */

import { type Editor, snaps } from "./editor";
import { startsOf, ticksOf, withTicks } from "./notes";
import { heightOf, hertzAt, type Span } from "./scale";

/** In pixels: how far a pointer moves before it drags, and how near an edge it makes the roll scroll. */
const SLACK = 5;
const EDGE = 28;
const SCROLL_PER_FRAME = 8;

interface Roll {
  scroller: HTMLElement;
  span: Span;
  tickWidth: number;
}

type Property = "pitch" | "place" | "length";

/** Follows the pointer that went down on the selected note, until it goes up. Escape takes the drag back. */
export function dragNote(editor: Editor, down: PointerEvent, isHandle: boolean, roll: Roll): void {
  const { scroller, span, tickWidth } = roll;
  const { notes, note, selected, limits } = editor;
  if (!note) return;
  const box = scroller.getBoundingClientRect();
  const scrollBefore = scroller.scrollLeft;
  const life = new AbortController();
  let pointer = down;
  let property: Property | undefined;

  const update = (): void => {
    const across = pointer.clientX - down.clientX + scroller.scrollLeft - scrollBefore;
    const downwards = pointer.clientY - down.clientY;
    if (!property && Math.hypot(across, downwards) < SLACK) return;
    property ??= Math.abs(downwards) >= Math.abs(across) ? "pitch" : isHandle ? "length" : "place";
    if (property === "pitch") {
      const height = heightOf(note, span) + downwards / box.height;
      editor.drag(notes.with(selected, [hertzAt(height, span, snaps.value, limits), note[1]]), selected);
    } else if (property === "length") {
      const more = Math.round(across / tickWidth);
      const stretched = more === 0 ? note : withTicks(note, ticksOf(note, limits.isTune) + more, limits);
      editor.drag(notes.with(selected, stretched), selected);
    } else {
      const others = notes.toSpliced(selected, 1);
      const starts = startsOf(others, limits.isTune);
      const wanted = (starts[selected] ?? 0) + across / tickWidth;
      const distances = starts.map((start) => Math.abs(start - wanted));
      const place = distances.indexOf(Math.min(...distances));
      editor.drag(others.toSpliced(place, 0, note), place);
    }
  };

  const scrollAtEdges = (): void => {
    if (life.signal.aborted) return;
    const direction = Number(pointer.clientX > box.right - EDGE) - Number(pointer.clientX < box.left + EDGE);
    if (direction !== 0 && property && property !== "pitch") {
      scroller.scrollLeft += direction * SCROLL_PER_FRAME;
      update();
    }
    requestAnimationFrame(scrollAtEdges);
  };

  const end = (isKept: boolean): void => {
    life.abort();
    editor.endDrag(isKept);
  };

  const on = (type: "pointermove" | "pointerup" | "pointercancel", handle: (event: PointerEvent) => void): void =>
    addEventListener(type, (event) => event.pointerId === down.pointerId && handle(event), life);
  on("pointermove", (event) => {
    pointer = event;
    update();
  });
  on("pointerup", () => end(true));
  on("pointercancel", () => end(false));
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), life);
  scroller.setPointerCapture(down.pointerId);
  scrollAtEdges();
}

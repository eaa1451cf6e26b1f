import type { JSX, TargetedPointerEvent } from "preact";
import { useRef } from "preact/hooks";
import { Later } from "../../ui/Later";
import { Screen } from "../../ui/Screen";
import type { Emulator } from "./emulator";

interface Props {
  emulator: Emulator;
  label: string;
}

/** The bit in `PointerEvent.buttons` of the PC's left, right and middle button. */
const BUTTON_BITS = [1, 2, 4];

/** The PC's screen, on which the mouse is the PC's. A finger is the left button, and a second finger the right one. */
export function MouseScreen({ emulator, label }: Props): JSX.Element {
  /** The buttons that each pointer holds. */
  const held = useRef(new Map<number, number>()).current;
  const follow = (event: TargetedPointerEvent<HTMLElement>): void => {
    const [frame, box] = [emulator.frame.peek(), event.currentTarget.getBoundingClientRect()];
    const isTouch = event.pointerType === "touch";
    const pixel = (share: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    if (frame && event.isPrimary && event.type !== "pointercancel") {
      const [across, down] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
      emulator.moveMouse(pixel(across, frame.width), pixel(down, frame.height));
    }
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    const before = held.get(event.pointerId) ?? 0;
    const now = event.isPrimary || event.buttons === 0 ? event.buttons : 2;
    for (const [button, bit] of BUTTON_BITS.entries()) {
      if ((before ^ now) & bit) emulator.mouseButton(button, (now & bit) !== 0, isTouch);
    }
    if (now === 0) held.delete(event.pointerId);
    else held.set(event.pointerId, now);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it stands for the PC's mouse, which has no role of its own.
    <div
      class="mouse-screen"
      onPointerDown={follow}
      onPointerMove={follow}
      onPointerUp={follow}
      onPointerCancel={follow}
      onContextMenu={(event) => event.preventDefault()}
    >
      <Later>
        <Screen label={label} frame={emulator.frame} aspect={4 / 3} />
      </Later>
      <pre class="unseen">{emulator.text}</pre>
    </div>
  );
}

/** Touch controls: a direction pad for one thumb, and buttons for the other. */

import { ChevronDown, ChevronLeft, ChevronRight, ChevronUp } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { InputHandler } from "../input/useInputs";
import { Later } from "../ui/Later";
import "./touch.css";

/** Within this share of the pad's radius from its middle, a thumb holds nothing. */
const DEAD_ZONE = 0.2;
/** A direction counts if it is at least this share of the other. So diagonals are narrower than the four main ways. */
const DIAGONAL = 0.62;

const ARROWS = { Left: ChevronLeft, Right: ChevronRight, Up: ChevronUp, Down: ChevronDown };

function directionsAt(event: PointerEvent, pad: DOMRect): string[] {
  const x = ((event.clientX - pad.left) / pad.width) * 2 - 1;
  const y = ((event.clientY - pad.top) / pad.height) * 2 - 1;
  if (Math.hypot(x, y) < DEAD_ZONE) return [];
  return [
    ...(Math.abs(x) >= DIAGONAL * Math.abs(y) ? [x < 0 ? "Left" : "Right"] : []),
    ...(Math.abs(y) >= DIAGONAL * Math.abs(x) ? [y < 0 ? "Up" : "Down"] : []),
  ];
}

/** Gives the actions that are held, and a function that sets them. They are released when the component goes. */
function useHeld(onInput: InputHandler): [string[], (actions: string[]) => void] {
  const [shown, setShown] = useState<string[]>([]);
  const held = useRef<string[]>([]);
  const hold = useRef((_: string[]) => {});
  hold.current = (actions) => {
    for (const action of held.current) if (!actions.includes(action)) onInput(`Touch:${action}`, false, false);
    for (const action of actions) if (!held.current.includes(action)) onInput(`Touch:${action}`, true, false);
    held.current = actions;
    setShown(actions);
  };
  useEffect(() => () => hold.current([]), []);
  return [shown, hold.current];
}

/** Handlers that follow one finger from its touch until it lifts, wherever it slides. */
function following(onMove: (event: PointerEvent, element: Element) => void, onLift: () => void): object {
  type Event = PointerEvent & { currentTarget: Element };
  return {
    onPointerDown: (event: Event) => {
      event.preventDefault();
      onMove(event, event.currentTarget);
      if (event.isTrusted) event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove: (event: Event) =>
      event.currentTarget.hasPointerCapture(event.pointerId) && onMove(event, event.currentTarget),
    onPointerUp: onLift,
    onPointerCancel: onLift,
    onContextMenu: (event: Event) => event.preventDefault(),
  };
}

/** A screen reader, or a keyboard, presses a button with a click that no pointer made. That counts as a tap. */
function tapOnClick(hold: (actions: string[]) => void, action: string): (event: MouseEvent) => void {
  return (event) => {
    if (event.detail > 0) return;
    hold([action]);
    hold([]);
  };
}

export function DirectionPad({ onInput }: { onInput: InputHandler }): JSX.Element {
  const [held, hold] = useHeld(onInput);
  const onMove = (event: PointerEvent, pad: Element): void => hold(directionsAt(event, pad.getBoundingClientRect()));
  return (
    <div class="direction-pad" {...following(onMove, () => hold([]))}>
      <Later>
        {Object.entries(ARROWS).map(([name, Arrow]) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            data-held={held.includes(name)}
            onClick={tapOnClick(hold, name)}
          >
            <Arrow />
          </button>
        ))}
      </Later>
    </div>
  );
}

interface HoldProps {
  /** The name of an action in the key map, or of a key of the PC. */
  action: string;
  class: string;
  label?: string;
  onInput: InputHandler;
  children: ComponentChildren;
}

/** A button that holds its action for as long as it is touched. */
export function HoldButton({ action, class: name, label, onInput, children }: HoldProps): JSX.Element {
  const [held, hold] = useHeld(onInput);
  const handlers = following(
    () => hold([action]),
    () => hold([]),
  );
  return (
    <button
      type="button"
      class={`hold ${name}`}
      aria-label={label}
      data-held={held.length > 0}
      onClick={tapOnClick(hold, action)}
      {...handlers}
    >
      {children}
    </button>
  );
}

interface Props {
  onInput: InputHandler;
  /** Up to three: each one's action and label. By default they are F.Godmom's keys for scanning and zapping. */
  buttons?: [string, string][];
}

const WAND: [string, string][] = [
  ["z", "Scan"],
  ["Space", "Zap"],
];

/** The pad and the buttons side by side. */
export function TouchPad({ onInput, buttons = WAND }: Props): JSX.Element {
  return (
    <div class="touch-pad">
      <DirectionPad onInput={onInput} />
      <div class="thumb-buttons">
        <Later>
          {buttons.map(([action, label]) => (
            <HoldButton key={action} action={action} class="thumb" onInput={onInput}>
              {label}
            </HoldButton>
          ))}
        </Later>
      </div>
    </div>
  );
}

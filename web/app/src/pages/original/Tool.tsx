import type { LucideIcon } from "lucide-preact";
import type { DOMAttributes, JSX } from "preact";

interface Props {
  icon: LucideIcon;
  label: string;
  class?: string;
  isPressed?: boolean;
  isDisabled?: boolean;
  onClick?: () => unknown;
  /** For a button that works for as long as it is held. */
  onHold?: (isHeld: boolean) => void;
}

function holding(onHold: (isHeld: boolean) => void): DOMAttributes<HTMLButtonElement> {
  const holdWith = (event: KeyboardEvent, isHeld: boolean): void => {
    if (event.key === " " || event.key === "Enter") onHold(isHeld);
  };
  return {
    onPointerDown: (event) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      onHold(true);
    },
    onLostPointerCapture: () => onHold(false),
    onKeyDown: (event) => holdWith(event, true),
    onKeyUp: (event) => holdWith(event, false),
  };
}

/** A button of a toolbar. */
export function Tool({ icon: Icon, label, class: extra = "", ...props }: Props): JSX.Element {
  const { isPressed, isDisabled, onClick, onHold } = props;
  return (
    <button
      type="button"
      class={`button tool ${extra}`}
      aria-pressed={isPressed}
      disabled={isDisabled}
      onClick={onClick}
      onContextMenu={(event) => event.preventDefault()}
      {...(onHold && holding(onHold))}
    >
      <Icon />
      {label}
    </button>
  );
}

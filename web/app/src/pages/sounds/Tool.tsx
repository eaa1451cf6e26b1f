import type { Play } from "lucide-preact";
import type { JSX } from "preact";

interface Props {
  icon: typeof Play;
  label: string;
  isOff?: boolean;
  /** For a button that is switched on and off. */
  isPressed?: boolean;
  onClick: () => void;
}

/** A button with a word under its icon. One that is off stays focusable, since it often goes off while in use. */
export function Tool({ icon: Icon, label, isOff, isPressed, onClick }: Props): JSX.Element {
  return (
    <button
      type="button"
      class="button tool"
      aria-disabled={isOff}
      aria-pressed={isPressed}
      onClick={() => isOff || onClick()}
    >
      <Icon />
      {label}
    </button>
  );
}

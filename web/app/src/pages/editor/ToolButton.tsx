import type { Brush } from "lucide-preact";
import type { JSX } from "preact";

interface Props {
  icon: typeof Brush;
  label: string;
  /** The key that does the same, as `aria-keyshortcuts` spells it. */
  shortcut?: string;
  /** `icon` hides the label always, and `roomy` on small screens. */
  class?: string;
  isPressed?: boolean;
  disabled?: boolean;
  onClick: () => unknown;
}

/** A button with an icon, whose label a screen reader and a tooltip give even where it is hidden. */
export function ToolButton({ icon: Icon, label, shortcut, class: extra = "", isPressed, ...rest }: Props): JSX.Element {
  return (
    <button
      type="button"
      class={`button ${extra}`}
      title={shortcut ? `${label} (${shortcut.replace("Control", "Ctrl")})` : label}
      aria-label={label}
      aria-keyshortcuts={shortcut}
      aria-pressed={isPressed}
      {...rest}
    >
      <Icon />
      <span class="label">{label}</span>
    </button>
  );
}

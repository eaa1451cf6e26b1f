import type { JSX } from "preact";

interface Props {
  label: string;
  /** The value runs from 0 to one less than this. */
  count: number;
  value: number;
  onChange: (value: number) => void;
}

/** The way to point into a figure with the keyboard, or with a finger where its parts are too small to tap. */
export function Slider({ label, count, value, onChange }: Props): JSX.Element {
  return (
    <label class="slider">
      {label}
      <input
        type="range"
        max={count - 1}
        value={value}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}

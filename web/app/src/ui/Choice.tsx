import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface Props<T> {
  label: string;
  /** Each value, and what its button says. */
  options: [T, string][];
  value: T;
  onChange: (value: T) => void;
}

/** Radio buttons that look like a row of buttons. */
export function Choice<T>({ label, options, value, onChange }: Props<T>): JSX.Element {
  const name = useId();
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="row">
        {options.map(([option, text]) => (
          <label key={String(option)} class="button">
            <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

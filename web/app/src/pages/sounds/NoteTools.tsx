/** The buttons and the fields for the selected note. */

import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  FoldHorizontal,
  Piano,
  Plus,
  Trash2,
  UnfoldHorizontal,
  VolumeX,
} from "lucide-preact";
import type { JSX } from "preact";
import { notify } from "../../ui/notices";
import { type Editor, snaps } from "./editor";
import { allowedHertz, clamp, isRest, LOWEST_HERTZ, nameOf, REST_HERTZ, ticksOf } from "./notes";
import { Tool } from "./Tool";

export function NoteTools({ editor }: { editor: Editor }): JSX.Element {
  const { note, notes, selected } = editor;
  const isShortest = !note || ticksOf(note, editor.sound.isTune) === 1;
  const toggleSnapping = (): void => {
    snaps.value = !snaps.value;
  };
  return (
    <fieldset class="note-tools" aria-label="Change the note">
      <Tool icon={ArrowUp} label="Higher" isOff={!note} onClick={() => editor.nudge(1)} />
      <Tool icon={ArrowDown} label="Lower" isOff={!note} onClick={() => editor.nudge(-1)} />
      <Tool icon={FoldHorizontal} label="Shorter" isOff={isShortest} onClick={() => editor.lengthen(-1)} />
      <Tool icon={UnfoldHorizontal} label="Longer" isOff={!note} onClick={() => editor.lengthen(1)} />
      <Tool icon={ArrowLeft} label="Earlier" isOff={selected === 0} onClick={() => editor.move(-1)} />
      <Tool icon={ArrowRight} label="Later" isOff={selected >= notes.length - 1} onClick={() => editor.move(1)} />
      <Tool icon={Plus} label="Add" onClick={() => editor.add()} />
      <Tool icon={Trash2} label="Remove" isOff={!editor.canRemove} onClick={() => editor.remove()} />
      <Tool
        icon={VolumeX}
        label="Rest"
        isOff={!note}
        isPressed={!!note && isRest(note)}
        onClick={() => editor.toggleRest()}
      />
      <Tool icon={Piano} label="In tune" isPressed={snaps.value} onClick={toggleSnapping} />
    </fieldset>
  );
}

interface FieldProps {
  label: string;
  unit: string;
  value: number;
  step: number;
  /** The nearest value that is allowed, and the rule that says so. */
  nearest: (typed: number) => number;
  rule: string;
  onChange: (value: number) => void;
}

function NumberField({ label, unit, value, step, nearest, rule, onChange }: FieldProps): JSX.Element {
  const take = (input: HTMLInputElement): void => {
    const typed = input.valueAsNumber;
    const allowed = Number.isNaN(typed) ? value : nearest(typed);
    if (allowed !== typed) notify(rule);
    // If the change is refused, nothing else would put the old value back.
    input.valueAsNumber = value;
    if (allowed !== value) onChange(allowed);
  };
  return (
    <label class="number">
      <span class="unseen">{label} in </span>
      <input type="number" min={0} step={step} value={value} onChange={(event) => take(event.currentTarget)} />
      {unit}
    </label>
  );
}

export function NoteFields({ editor }: { editor: Editor }): JSX.Element {
  const { note, notes, selected, limits } = editor;
  if (!note) return <p class="note-name">No notes yet</p>;
  const [hertz, length] = note;
  const steps = limits.pitchStep > 1 ? `, in steps of ${limits.pitchStep}` : "";
  return (
    <>
      <p class="note-name">
        <strong>{nameOf(note)}</strong>{" "}
        <span class="muted">
          {selected + 1} of {notes.length}
        </span>
      </p>
      <NumberField
        label="Pitch"
        unit="Hz"
        value={hertz}
        step={limits.pitchStep}
        nearest={(typed) =>
          isRest([typed, length]) ? clamp(Math.round(typed), 0, REST_HERTZ) : allowedHertz(typed, limits)
        }
        rule={`A pitch here is ${LOWEST_HERTZ} to ${limits.highest} hertz${steps}. Anything lower is a rest.`}
        onChange={(changed) => editor.setNote([changed, length])}
      />
      <NumberField
        label="Length"
        unit={limits.isTune ? "ms" : length === 1 ? "tick" : "ticks"}
        value={length}
        step={1}
        nearest={(typed) => clamp(Math.round(typed), 1, limits.longest)}
        rule={`A note here lasts 1 to ${limits.longest} ${limits.isTune ? "milliseconds" : "ticks"}.`}
        onChange={(changed) => editor.setNote([hertz, changed])}
      />
    </>
  );
}

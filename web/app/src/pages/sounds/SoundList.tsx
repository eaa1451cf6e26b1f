/** All the sounds of a set, each with the outline of its notes, and the choice between the sets. */

import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { SoundEdits } from "../../game/sounds";
import { gameCopy, knownExe } from "../../storage/library";
import { Choice } from "../../ui/Choice";
import { show } from "./address";
import type { SoundBank } from "./bank";
import { GROUPS, type SoundInfo } from "./catalog";
import { isRest, type Notes, semitoneOf, startsOf } from "./notes";

const OUTLINED_NOTES = 16;
const SETS: [keyof SoundEdits, string][] = [
  ["own", "Godmom"],
  ["original", "The original"],
];

/** An SVG path of the first notes, in a box of 40 by 20. */
function outline(all: Notes, isTune: boolean): string {
  const notes = all.slice(0, OUTLINED_NOTES);
  const starts = startsOf(notes, isTune);
  const tickWidth = 40 / Math.max(starts.at(-1) ?? 0, 4);
  const pitches = notes.filter((note) => !isRest(note)).map(([hertz]) => semitoneOf(hertz));
  const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
  const dash = (index: number, hertz: number): string => {
    const y = 10 + (16 * ((low + high) / 2 - semitoneOf(hertz))) / Math.max(high - low, 8);
    return `M${(starts[index] ?? 0) * tickWidth} ${y}H${(starts[index + 1] ?? 0) * tickWidth}`;
  };
  return notes.map((note, index) => (isRest(note) ? "" : dash(index, note[0]))).join("");
}

interface Props {
  bank: SoundBank;
  current: SoundInfo;
  onPick: (sound: SoundInfo) => void;
}

function Entry({ bank, current, onPick, sound }: Props & { sound: SoundInfo }): JSX.Element {
  const notes = bank.notesOf(sound.name);
  const path = useMemo(() => outline(notes, sound.isTune), [notes]);
  return (
    <button type="button" class="button quiet" aria-current={sound === current} onClick={() => onPick(sound)}>
      <svg viewBox="0 0 40 20" aria-hidden="true">
        <path d={path} />
      </svg>
      {sound.title} {bank.isChanged(sound.name) && <span class="changed">changed</span>}
    </button>
  );
}

export function SoundList(props: Props): JSX.Element {
  const { bank, current } = props;
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <div ref={list} class="sound-list">
      {knownExe(gameCopy.value) && (
        <Choice label="The sounds of" options={SETS} value={bank.set} onChange={(set) => show(set, current.name)} />
      )}
      {GROUPS.map(([heading, sounds]) => (
        <fieldset key={heading} class="group">
          <legend>{heading}</legend>
          {sounds.map((sound) => (
            <Entry key={sound.name} {...props} sound={sound} />
          ))}
        </fieldset>
      ))}
    </div>
  );
}

/** Reads the files that wait for the editor. It asks first where a file has no sound's name or would replace a change. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { NamedBytes } from "../../files/bytes";
import { Dialog } from "../../ui/Dialog";
import { notify, report } from "../../ui/notices";
import { show } from "./address";
import type { SoundBank } from "./bank";
import { SOUNDS, type SoundInfo, titleOf } from "./catalog";
import { areSame, counted, excessOf, type Notes } from "./notes";
import { waitingFiles } from "./open";

/** One text file, as the engine's `readSounds` gives it. */
interface SoundFile {
  path: string;
  notes: Notes;
  /** The sound that the file is named after, or else all that it would fit. */
  candidates: string[];
}

/** Reports each file that cannot be used, and gives the others. */
async function readAll(bank: SoundBank, files: NamedBytes[]): Promise<SoundFile[]> {
  // Whoever picks everything in `extract`'s folders gets a recording with each text file.
  const texts = files.filter(({ name }) => !/\.wav$/i.test(name));
  const found: SoundFile[] = [];
  for (const { name, bytes } of texts.length > 0 ? texts : files) {
    const entries: (SoundFile | string)[] = JSON.parse(await bank.engine.readSounds(name, bytes));
    for (const entry of entries) {
      if (typeof entry === "string") {
        report(entry);
        continue;
      }
      const excesses = entry.candidates.map((sound) => excessOf(entry.notes, !!SOUNDS.get(sound)?.isTune));
      const candidates = entry.candidates.filter((_, index) => !excesses[index]);
      if (candidates.length > 0) found.push({ ...entry, candidates });
      else report(`${entry.path}: it is too long. ${excesses[0]}`);
    }
  }
  return found;
}

function take(bank: SoundBank, changes: [name: string, notes: Notes][]): void {
  const [first] = changes;
  if (!first) return;
  bank.change(Object.fromEntries(changes));
  show(bank.set, first[0]);
  const what = changes.length === 1 ? `“${titleOf(first[0])}”` : counted(changes.length, "sound");
  notify(`Opened ${what}${bank.set === "original" ? ", for the original" : ""}.`);
}

interface QuestionProps {
  bank: SoundBank;
  files: SoundFile[];
  current: SoundInfo;
  onClose: () => void;
}

function Question({ bank, files, current, onClose }: QuestionProps): JSX.Element {
  // Each file's sound, or "" to leave the file out. No two files have the same one.
  const [targets, setTargets] = useState(() =>
    files
      .map(({ candidates }) => (candidates.includes(current.name) ? current.name : (candidates[0] ?? "")))
      .map((name, index, all) => (all.indexOf(name) === index ? name : "")),
  );
  const choose = (index: number, name: string): void =>
    setTargets(targets.map((other) => (other === name ? "" : other)).with(index, name));
  const changes = files.flatMap(({ notes }, index): [string, Notes][] =>
    targets[index] ? [[targets[index], notes]] : [],
  );
  const replaced = targets.filter((name) => bank.isChanged(name));
  const accept = (): void => {
    take(bank, changes);
    onClose();
  };
  return (
    <Dialog title="Where shall the notes go?" onClose={onClose}>
      {files.map(({ path, candidates }, index) => (
        <label key={index} class="field file-target">
          {path}
          <select value={targets[index]} onChange={(event) => choose(index, event.currentTarget.value)}>
            {candidates.map((name) => (
              <option key={name} value={name}>
                {titleOf(name)}
              </option>
            ))}
            <option value="">Leave it out</option>
          </select>
        </label>
      ))}
      {replaced.length > 0 && (
        <p>This replaces your changes to {replaced.map(titleOf).join(", ")}. Undo brings them back.</p>
      )}
      <div class="row">
        <button type="button" class="button primary" disabled={changes.length === 0} onClick={accept}>
          {replaced.length > 0 ? "Replace" : "Open"}
        </button>
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </Dialog>
  );
}

export function Importer({ bank, current }: { bank: SoundBank; current: SoundInfo }): JSX.Element | null {
  const [unsure, setUnsure] = useState<SoundFile[]>([]);
  const waiting = waitingFiles.value;
  const sort = (files: SoundFile[]): void => {
    const isNews = ({ notes, candidates: [name = "", other] }: SoundFile): boolean =>
      other !== undefined || !areSame(notes, bank.notesOf(name));
    const news = files.filter(isNews);
    const names = news.flatMap(({ candidates }) => candidates);
    const isClear = names.length === news.length && new Set(names).size === names.length;
    if (news.length === 0 && files.length > 0) notify("Nothing changed: you have those very notes already.");
    else if (!isClear || names.some((name) => bank.isChanged(name))) setUnsure((earlier) => [...earlier, ...news]);
    else
      take(
        bank,
        news.map(({ notes }, index) => [names[index] ?? "", notes]),
      );
  };
  useEffect(() => {
    const files = waitingFiles.peek();
    if (files.length === 0 || unsure.length > 0) return;
    waitingFiles.value = [];
    readAll(bank, files).then(sort, report);
  }, [waiting, unsure]);
  if (unsure.length === 0) return null;
  return <Question key={unsure.length} bank={bank} files={unsure} current={current} onClose={() => setUnsure([])} />;
}

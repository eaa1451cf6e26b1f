/** The dialogs behind the buttons Files, Reset and Help. */

import { Download, FolderOpen } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { download, readFile } from "../../files/bytes";
import { Dialog } from "../../ui/Dialog";
import { FileButton } from "../../ui/FileButton";
import { notify, report } from "../../ui/notices";
import type { Editor } from "./editor";
import { KEYS } from "./keys";
import { counted, HIGHEST_HERTZ, LOWEST_HERTZ, MOST_MINUTES, MOST_NOTES } from "./notes";
import { openSounds } from "./open";

interface Props {
  editor: Editor;
  onClose: () => void;
}

export function FilesDialog({ editor: { bank, sound }, onClose }: Props): JSX.Element {
  const [isWriting, setWriting] = useState(false);
  const saveButton = (
    label: string,
    file: string,
    write: (edits: string) => Promise<Uint8Array | string>,
  ): JSX.Element => {
    const save = async (): Promise<void> => {
      if (isWriting) return;
      setWriting(true);
      await write(JSON.stringify(bank.history.edits)).then((contents) => download(file, contents), report);
      setWriting(false);
    };
    return (
      <button type="button" class="button" aria-disabled={isWriting} onClick={save}>
        <Download /> {label}
      </button>
    );
  };
  const open = async (files: File[]): Promise<void> => {
    onClose();
    const read = await Promise.all(files.map((file) => readFile(file).catch(report)));
    for (const file of read) if (file) openSounds(file);
  };
  return (
    <Dialog title="Files" onClose={onClose}>
      <h3>Save “{sound.title}”</h3>
      <div class="row">
        {saveButton("Notes as text", `${sound.name}.txt`, (edits) => bank.sounds.text(sound.name, edits))}
        {saveButton("Recording as WAV", `${sound.name}.wav`, (edits) => bank.sounds.wav(sound.name, edits))}
      </div>
      <h3>Save all sounds</h3>
      <div class="row">{saveButton("All in a ZIP", "godmom-sounds.zip", (edits) => bank.sounds.zip(edits))}</div>
      <p class="muted">
        They are the files that <code>godmom extract</code> writes. On a computer, unpack the ZIP and run{" "}
        <code>godmom play --assets FOLDER</code>.
        {bank.set === "original" && " The original's sounds are John Blackwell's work: keep them to yourself."}
      </p>
      <h3>Open sounds</h3>
      <div class="row">
        <FileButton onFiles={open}>
          <FolderOpen /> Open a text file or a ZIP
        </FileButton>
      </div>
    </Dialog>
  );
}

export function ResetDialog({ editor: { bank, sound }, onClose }: Props): JSX.Element {
  const changed = Object.keys(bank.history.edits);
  const reset = (names: string[]): void => {
    bank.change(Object.fromEntries(names.map((name) => [name, undefined])));
    notify(`${counted(names.length, "sound")} put back. Undo brings your changes back.`);
    onClose();
  };
  return (
    <Dialog title="Reset" onClose={onClose}>
      <p>Put sounds back as they came with the game.</p>
      <div class="row">
        <button type="button" class="button" disabled={!bank.isChanged(sound.name)} onClick={() => reset([sound.name])}>
          Only “{sound.title}”
        </button>
        <button type="button" class="button" onClick={() => reset(changed)}>
          All sounds ({changed.length} changed)
        </button>
      </div>
    </Dialog>
  );
}

export function HelpDialog({ onClose }: Props): JSX.Element {
  return (
    <Dialog title="How it works" onClose={onClose}>
      <ul>
        <li>Drag a note up or down to change its pitch. At the very bottom it becomes a rest.</li>
        <li>Drag it sideways to move it, or drag the handle at its end to stretch it.</li>
        <li>Tap after the last note to add one. Tap the seconds at the top to play from there.</li>
        <li>“In tune” keeps to the notes of a piano. “Repeat” plays on while you change things.</li>
      </ul>
      <h3>What the game can play</h3>
      <ul>
        <li>One note at a time, always equally loud, like the speaker of a PC in 1992.</li>
        <li>
          Its clock ticks 18.2 times a second. A note of an effect lasts 1 to 255 ticks. A note of a tune is written in
          milliseconds (ms), and lasts until the next tick.
        </li>
        <li>
          The original's effects go up in tens of hertz (Hz), to 2550, so their low notes are a little out of tune.
        </li>
        <li>
          Other pitches here go from {LOWEST_HERTZ} to {HIGHEST_HERTZ} hertz, and a sound has up to {MOST_NOTES} notes
          and {MOST_MINUTES} minutes. In the game, a new effect cuts the last one short.
        </li>
      </ul>
      <h3>Keys, after a click on the notes</h3>
      <dl class="key-list">
        {KEYS.map(([keys, does]) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}

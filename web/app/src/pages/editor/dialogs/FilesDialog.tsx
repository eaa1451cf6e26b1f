/** Saves the current set as a file, and opens files and pasted text. */

import { ClipboardPaste, Download, FolderOpen } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Engine } from "../../../engine/client";
import { download } from "../../../files/bytes";
import { openFiles } from "../../../files/open";
import { levelText, type SavedSet, setName } from "../../../storage/levelSets";
import { Dialog } from "../../../ui/Dialog";
import { FileButton } from "../../../ui/FileButton";
import { messageOf } from "../../../ui/notices";
import { Problem } from "../../../ui/states";
import { countUnknownTiles, openAsSet } from "../open";
import { currentSet } from "../place";
import { ToolButton } from "../ToolButton";

type Form = "Text" | "FGSCREEN.DAT" | "EXTRASCR.FGM";

const FORMS: [Form, string][] = [
  ["Text", "For keeping, and for sending to a friend."],
  ["FGSCREEN.DAT", "For the original’s level editor."],
  ["EXTRASCR.FGM", "For the original, as its extra levels."],
];

const EDITOR_FILE_BYTES = 8722;

/** What the set has and the form cannot hold. */
function leftOut({ levels, file }: SavedSet, form: Form): string[] {
  const header = file?.subarray(0, Math.max(0, file.length - EDITOR_FILE_BYTES)) ?? [];
  const lostHeader = form !== "EXTRASCR.FGM" && header.some((byte) => byte !== 0) ? ["the header of the .FGM"] : [];
  if (form === "Text") {
    const unknown = countUnknownTiles(levels);
    return [...(unknown > 0 ? [`unknown tiles (${unknown}), which become gaps`] : []), ...lostHeader];
  }
  const fields = (["title", "author", "hint", "ending"] as const).filter((name) => levels.some((level) => level[name]));
  const comments = levels.some((level) => level.comments.length > 0) ? ["comments"] : [];
  return [...fields.map((name) => `${name}s`), ...comments, ...lostHeader];
}

async function save(engine: Engine, set: SavedSet, form: Form): Promise<void> {
  if (form === "Text") download(`${setName(set)}.txt`, await levelText(engine, set.levels));
  else download(form, await engine.writeLevelBinary(set.levels, form === "EXTRASCR.FGM", set.file));
}

export function FilesDialog({ engine, onClose }: { engine: Engine; onClose: () => void }): JSX.Element {
  const set = currentSet.value;
  const [pasted, setPasted] = useState("");
  const [problem, setProblem] = useState<string>();
  const openPasted = (): Promise<void> =>
    openAsSet(engine, "Pasted levels", new TextEncoder().encode(pasted)).then(onClose, (cause: unknown) =>
      setProblem(`The pasted text cannot be opened: ${messageOf(cause)}`),
    );
  const openPicked = (files: File[]): Promise<void> => {
    onClose();
    return openFiles(files);
  };
  return (
    <Dialog title="Save and open" onClose={onClose}>
      <h3>Save “{setName(set)}” as a file</h3>
      <p class="muted">This browser keeps your sets as you draw. A file takes one somewhere else.</p>
      {FORMS.map(([form, about]) => {
        const lost = leftOut(set, form).join(", ");
        return (
          <div key={form} class="file-form">
            <ToolButton icon={Download} label={form} onClick={() => save(engine, set, form)} />
            <p>
              {about} {lost && <span class="left-out">Left out: {lost}.</span>}
            </p>
          </div>
        );
      })}
      <h3>Open as a new set</h3>
      <textarea
        rows={2}
        aria-label="Level text, share codes or links"
        placeholder="Paste level text, share codes or links here"
        spellcheck={false}
        value={pasted}
        onInput={(event) => {
          setPasted(event.currentTarget.value);
          setProblem(undefined);
        }}
      />
      {problem && <Problem message={problem} />}
      <div class="row">
        <FileButton onFiles={openPicked}>
          <FolderOpen /> Open a file
        </FileButton>
        <ToolButton icon={ClipboardPaste} label="Open pasted text" disabled={!pasted.trim()} onClick={openPasted} />
      </div>
    </Dialog>
  );
}

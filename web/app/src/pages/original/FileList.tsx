import { CornerLeftUp, Download, FileArchive, Folder, Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { withEngine } from "../../engine/client";
import { download, readFile } from "../../files/bytes";
import { FileButton } from "../../ui/FileButton";
import { messageOf, notify } from "../../ui/notices";
import { openSaves } from "../play/open";
import { driveOf, folderOf, GAME, SAVES_FILE, within } from "./drive";
import { fileNameFor } from "./emulator";
import { isZip, looseFiles } from "./open";
import { type ProgramSettings, rootOf } from "./programs";
import { RemoveButton } from "./RemoveButton";

/** How many entries are listed at first, and how many more for each press of a button. */
const BATCH = 40;

function sizeText(size: number): string {
  return size < 10_000 ? `${size} bytes` : `${Math.round(size / 1024)} KB`;
}

/** A kept program's files, one folder at a time. */
export function FileList({ id, settings }: { id: string; settings: ProgramSettings }): JSX.Element {
  const [drive, root] = [driveOf(id), rootOf(settings, settings.path)];
  const [folder, setFolder] = useState(root);
  const [count, setCount] = useState(BATCH);
  const { files } = drive;
  const entries = [...within(files, folder)]
    .filter(([name]) => !name.includes("\\"))
    .sort(([a, first], [b, second]) => Number(!!first) - Number(!!second) || (a < b ? -1 : 1));

  const add = async (picked: File[]): Promise<void> => {
    const given = await Promise.all(picked.map(readFile));
    const named = await withEngine("play", async (engine) => {
      const lists = given.map(async (file) => {
        if (!isZip(file) || !/\.zip$/i.test(file.name)) return looseFiles([file]);
        return engine.unzip(file.bytes).catch((cause: unknown) => {
          throw new Error(`${file.name}: ${messageOf(cause)}`);
        });
      });
      return engine.withDosNames((await Promise.all(lists)).flat(), false);
    });
    // Saved games are checked and merged, as they are when they are dropped on the page.
    const saves = id === GAME ? named.find(([path]) => folder + path === SAVES_FILE) : undefined;
    if (saves?.[1]) await openSaves({ name: SAVES_FILE, bytes: saves[1].bytes });
    await drive.edit(
      named
        .filter((file) => file !== saves)
        .map(([path, after]) => ({ path: folder + path, before: undefined, after })),
    );
    notify("The program finds new files when it is started again.");
  };
  const downloadAll = async (): Promise<void> =>
    download(fileNameFor(settings.path, "zip"), await withEngine("play", (engine) => engine.zip([...files])));

  return (
    <>
      <h3>{folder.startsWith(root) ? `C:\\${folder.slice(root.length)}` : `\\${folder} (outside drive C:)`}</h3>
      {entries.length === 0 && <p class="muted">There are no files here yet.</p>}
      <ul class="entries">
        {folder && (
          <li>
            <button type="button" class="button entry" onClick={() => setFolder(folderOf(folder.slice(0, -1)))}>
              <CornerLeftUp /> <span>Up one folder</span>
            </button>
          </li>
        )}
        {entries.slice(0, count).map(([name, file]) => (
          <li key={folder + name}>
            <button
              type="button"
              class="button entry"
              onClick={() => (file ? download(name, file.bytes) : setFolder(`${folder}${name}\\`))}
            >
              {file ? <Download /> : <Folder />}
              <span>{name}</span> {file && <small>{sizeText(file.bytes.length)}</small>}
            </button>
            {file && folder + name !== settings.path && drive.canRemove(folder + name) && (
              <RemoveButton
                name={name}
                onRemove={() => drive.edit([{ path: folder + name, before: file, after: undefined }])}
              />
            )}
          </li>
        ))}
      </ul>
      {entries.length > count && (
        <button type="button" class="button quiet" onClick={() => setCount(count + BATCH)}>
          Show more ({entries.length - count} left)
        </button>
      )}
      <div class="row">
        <FileButton onFiles={add}>
          <Plus /> Add files
        </FileButton>
        <button type="button" class="button" disabled={files.size === 0} onClick={downloadAll}>
          <FileArchive /> Download all as a ZIP
        </button>
      </div>
    </>
  );
}

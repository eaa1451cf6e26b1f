/**
 * The files of a kept program. Those that it came with are stored once, and what has changed since is stored apart, so
 * that saving a small file does not write a large program again.
 */

import { withEngine } from "../../engine/client";
import type { DriveFile, LocalTime } from "../../engine/generated/emulator/engine";
import { areEqual, type Bytes } from "../../files/bytes";
import { mergeSaves, ORIGINAL, savedGames } from "../../game/saves";
import { gameCopy } from "../../storage/library";
import { Stored } from "../../storage/stored";
import { warn } from "../../ui/notices";

/** The ids of the user's copy of F.Godmom, and of the demo. */
export const GAME = "game";
export const DEMO = "demo";
export const GAME_FILE = "FGODMOM.EXE";
export const SAVES_FILE = "SAVEGAME.DAT";

/** A file, or `null` for a folder. */
export type Entry = DriveFile | null;
/** By paths such as `DIR\NAME.EXT`. */
export type Files = Map<string, Entry>;
/** As `Files`, with `undefined` for what was removed. */
type Changes = Map<string, Entry | undefined>;

/** `before` is what its maker took to be there. In both, `undefined` stands for nothing. */
export interface Edit {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

export function localTime(time = new Date()): LocalTime {
  return [
    time.getFullYear(),
    time.getMonth() + 1,
    time.getDate(),
    time.getHours(),
    time.getMinutes(),
    time.getSeconds(),
  ];
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("\\") + 1);
}

/** What lies in `folder`, by its path from there. */
export function within(files: Files, folder: string): Files {
  const inside = [...files].filter(([path]) => path.startsWith(folder));
  return new Map(inside.map(([path, entry]) => [path.slice(folder.length), entry]));
}

/** Whether writing `after` loses nothing of `before`. */
export function onlyAdds({ bytes }: DriveFile, after: Entry | undefined): boolean {
  return areEqual(bytes, after?.bytes.subarray(0, bytes.length));
}

/** A name such as `SCORES~1.DAT` for another version of a file. It is free, or holds these very bytes. */
export function nameBeside(files: Files, path: string, { bytes }: DriveFile): string {
  const folder = folderOf(path);
  const [stem = "", extension] = path.slice(folder.length).split(".");
  for (let number = 1; ; number++) {
    const name = `${folder}${stem.slice(0, 7 - `${number}`.length)}~${number}${extension ? `.${extension}` : ""}`;
    if (name !== path && (!files.has(name) || areEqual(files.get(name)?.bytes, bytes))) return name;
  }
}

function withChanges(given: Files, changes: Changes): Files {
  return new Map([...new Map([...given, ...changes])].filter((pair): pair is [string, Entry] => pair[1] !== undefined));
}

function undated<Nothing extends null | undefined>(bytes: Bytes | Nothing): DriveFile | Nothing {
  return bytes && { bytes };
}

/** In version 1 of both records, a file is its bytes alone. */
const migrations = [
  (files: Map<string, Bytes | null | undefined>): Changes =>
    new Map([...files].map(([path, bytes]) => [path, undated(bytes)])),
];

export class Drive {
  readonly #given: Stored<Files>;
  readonly #changes: Stored<Changes>;

  constructor(id: string) {
    this.#given = new Stored({ key: `program/${id}`, name: "the program", empty: new Map(), migrations });
    this.#changes = new Stored({ key: `drive/${id}`, name: "the program's files", empty: new Map(), migrations });
  }

  /** A component that asks is drawn again when they change. */
  get files(): Files {
    return withChanges(this.givenFiles(), this.#changes.value);
  }

  protected givenFiles(): Files {
    return this.#given.value;
  }

  /** The files as they are stored now. */
  async read(): Promise<Files> {
    await Promise.all([this.#given.read(), this.#changes.read()]);
    return this.files;
  }

  /** Whether the user may remove the file from here. */
  canRemove(_path: string): boolean {
    return true;
  }

  async create(files: Files): Promise<void> {
    await this.#given.set(files);
  }

  async erase(): Promise<void> {
    await Promise.all([this.#given.set(new Map()), this.#changes.set(new Map())]);
  }

  /**
   * A file may no longer be as an edit's maker saw it: another tab may have saved it, or a save state may have taken the
   * program back to before its own last save. Such a file is never lost. It stays if the edit removes it, and is kept
   * under another name if the edit replaces it.
   */
  async edit(edits: Edit[]): Promise<void> {
    if (edits.length === 0) return;
    const keptAs = new Map<string, string>();
    await this.#changes.update((old) => {
      const [changes, files] = [new Map(old), withChanges(this.givenFiles(), old)];
      const put = (path: string, entry: Entry | undefined): void => {
        if (entry === undefined) files.delete(path);
        else files.set(path, entry);
        if (entry === undefined && !this.givenFiles().has(path)) changes.delete(path);
        else changes.set(path, entry);
      };
      for (const { path, before, after } of edits) {
        const stored = files.get(path);
        if (stored && !areEqual(stored.bytes, before?.bytes) && !onlyAdds(stored, after)) {
          if (after === undefined) continue;
          const copy = nameBeside(files, path, stored);
          keptAs.set(path, copy);
          put(copy, stored);
        }
        put(path, after);
      }
      return changes;
    });
    for (const [path, copy] of keptAs) warn(`There was another version of ${path}. It is kept as ${copy}.`);
  }
}

/** F.Godmom's files are the user's copy, and its saved games are those of the play page. */
class GameDrive extends Drive {
  protected override givenFiles(): Files {
    const copy = gameCopy.value;
    const files = {
      [GAME_FILE]: copy?.exe,
      "EXTRASCR.FGM": copy?.extraLevels,
      [SAVES_FILE]: savedGames.value[ORIGINAL]?.file,
    };
    return withChanges(new Map(), new Map(Object.entries(files).map(([path, bytes]) => [path, undated(bytes)])));
  }

  override async read(): Promise<Files> {
    await Promise.all([gameCopy.read(), savedGames.read()]);
    return super.read();
  }

  override canRemove(path: string): boolean {
    return !this.givenFiles().has(path);
  }

  override async edit(edits: Edit[]): Promise<void> {
    const saves = edits.find(({ path }) => path === SAVES_FILE);
    const { before, after } = saves ?? {};
    if (after) await withEngine("play", (engine) => mergeSaves(engine, ORIGINAL, before?.bytes, after.bytes));
    await super.edit(edits.filter((edit) => edit !== saves));
  }
}

const drives = new Map<string, Drive>();

export function driveOf(id: string): Drive {
  const drive = drives.get(id) ?? (id === GAME ? new GameDrive(id) : new Drive(id));
  drives.set(id, drive);
  return drive;
}

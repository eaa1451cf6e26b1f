/** Turns what a running program does to its drive C: into edits of its kept files. */

import type { DriveChange, DriveFiles, FileContents } from "../../engine/generated/emulator/engine";
import { type Drive, type Edit, type Entry, type Files, localTime, nameBeside, onlyAdds } from "./drive";

export class LiveDrive {
  readonly #drive: Drive;
  readonly #root: string;
  /** The files as this run takes them to be. */
  readonly #known: Files;
  /** For each file that is stored while it is still open, the name of the copy of its last whole version, if any. */
  readonly #unclosed = new Map<string, string | undefined>();
  #edits = new Map<string, Edit>();

  /**
   * `root` is the folder of `drive` that the program sees as C:\, and the others have paths from there. `seen` is what a
   * save state holds of the `given` files, which may be older.
   */
  constructor(drive: Drive, root: string, given: DriveFiles, seen: FileContents) {
    this.#drive = drive;
    this.#root = root;
    this.#known = new Map(given);
    for (const [path, bytes] of seen) this.#known.set(path, { ...this.#known.get(path), bytes });
  }

  async apply(changes: DriveChange[]): Promise<void> {
    for (const change of changes) {
      const { path } = change;
      if (change.kind === "rename") this.#rename(path, change.to);
      else if (change.kind === "write") this.#put(path, { bytes: change.bytes, modified: localTime() });
      else this.#put(path, change.kind === "makeFolder" ? null : undefined);
      const copy = this.#unclosed.get(path);
      this.#unclosed.delete(path);
      if (copy && change.kind === "write") this.#put(copy, undefined);
    }
    await this.#store();
  }

  /**
   * Stores files that the program has not closed, since a tab can be closed at any moment. Such a file may be half
   * written, so its last whole version stays beside it until the program does close it.
   */
  async storeUnclosed(files: FileContents): Promise<void> {
    for (const [path, bytes] of files) {
      const file = { bytes, modified: localTime() };
      if (!this.#unclosed.has(path)) {
        const whole = this.#known.get(path);
        const copy = whole && !onlyAdds(whole, file) ? nameBeside(this.#known, path, whole) : undefined;
        this.#unclosed.set(path, copy && !this.#known.has(copy) ? copy : undefined);
        if (copy) this.#put(copy, whole);
      }
      this.#put(path, file);
    }
    await this.#store();
  }

  #rename(from: string, to: string): void {
    for (const [path, entry] of [...this.#known]) {
      if (path !== from && !path.startsWith(`${from}\\`)) continue;
      this.#put(path, undefined);
      this.#put(to + path.slice(from.length), entry);
    }
  }

  #put(path: string, after: Entry | undefined): void {
    const edit = this.#edits.get(path) ?? { path: this.#root + path, before: this.#known.get(path) };
    this.#edits.set(path, { ...edit, after });
    if (after === undefined) this.#known.delete(path);
    else this.#known.set(path, after);
  }

  #store(): Promise<void> {
    const edits = [...this.#edits.values()];
    this.#edits = new Map();
    return this.#drive.edit(edits);
  }
}

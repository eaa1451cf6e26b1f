/** The list of DOS programs that this browser keeps, and how each is to be run. */

import type { MachineSetup, ProgramSource } from "../../engine/generated/emulator/engine";
import { Stored } from "../../storage/stored";
import { DEMO, driveOf, type Files, folderOf, GAME, GAME_FILE, within } from "./drive";
import { statesOf } from "./states";

export interface ProgramSettings {
  title: string;
  /** Which of its files to run. It is `null` for the demo, and until the user has chosen one of several. */
  path: string | null;
  /** Whether drive C: is all of its files. If not, it is the folder that the program is in. */
  usesAllFolders: boolean;
  args: string;
  adapter: MachineSetup["adapter"];
  /** `null` for the program's own clock. */
  mhz: number | null;
  model?: MachineSetup["model"];
  isComposite?: boolean;
  hasBorder?: boolean;
}

export const programs = new Stored<Map<string, ProgramSettings>>({
  key: "programs",
  name: "your list of DOS programs",
  empty: new Map(),
});

export function defaultSettings(title: string, path: string | null): ProgramSettings {
  return { title, path, usesAllFolders: false, args: "", adapter: "ega", mhz: null };
}

/** These two need not be added, and are stored only once their settings are changed. */
export const BUILT_IN = new Map([
  [GAME, defaultSettings("F.Godmom", GAME_FILE)],
  [DEMO, defaultSettings("Firefly", null)],
]);

export function settingsOf(id: string): ProgramSettings | undefined {
  return programs.value.get(id) ?? BUILT_IN.get(id);
}

export async function changeSettings(id: string, change: Partial<ProgramSettings>): Promise<void> {
  await programs.update((all) => {
    const old = all.get(id) ?? BUILT_IN.get(id);
    return old ? new Map(all).set(id, { ...old, ...change }) : all;
  });
}

/** Removes a program with all its files and save states. */
export async function removeProgram(id: string): Promise<void> {
  await programs.update((all) => new Map([...all].filter(([other]) => other !== id)));
  await Promise.all([driveOf(id).erase(), statesOf(id).set([])]);
}

/** The paths of the programs among `files`. DOS takes a file that starts with MZ for a program whatever its name. */
export function programsAmong(files: Files): string[] {
  const paths = [...files.keys()].filter((path) => files.get(path));
  const named = paths.filter((path) => /\.(COM|EXE|BAT)$/.test(path));
  const startsWithMz = (path: string): boolean =>
    files.get(path)?.bytes[0] === 0x4d && files.get(path)?.bytes[1] === 0x5a;
  return named.length > 0 ? named : paths.filter(startsWithMz);
}

/** The folder that is drive C: for the program at `path`, with a backslash at its end. It is empty for the top. */
export function rootOf(settings: ProgramSettings | undefined, path: string | null): string {
  return path && !settings?.usesAllFolders ? folderOf(path) : "";
}

export interface Mounted {
  root: string;
  source: ProgramSource;
}

/** What the engine needs to run the file `path` of a kept program. */
export async function mount(id: string, path: string | null): Promise<Mounted> {
  const root = rootOf((await programs.read()).get(id), path);
  return { root, source: { path: path?.slice(root.length), files: [...within(await driveOf(id).read(), root)] } };
}

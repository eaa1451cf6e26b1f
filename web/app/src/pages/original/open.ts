/** Takes the dropped files that belong to the emulator. */

import { type Engine, withEngine } from "../../engine/client";
import type { DriveFiles } from "../../engine/generated/emulator/engine";
import type { NamedBytes } from "../../files/bytes";
import { go } from "../../shell/route";
import { driveOf, type Files, localTime } from "./drive";
import { findProgram } from "./find";
import { defaultSettings, programs, programsAmong } from "./programs";
import { keepState, openedState } from "./states";
import { openedTraces, REPLAY_PAGE, waitingTraces } from "./traces";

export function isZip({ bytes }: NamedBytes): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

export function looseFiles(files: NamedBytes[]): DriveFiles {
  return files.map(({ name, bytes, lastModified = 0 }) => [
    name,
    { bytes, modified: localTime(new Date(lastModified)) },
  ]);
}

/** The paths of the files that can be run. If there is none, the error says why. */
async function runnable(engine: Engine, files: Files): Promise<string[]> {
  const paths = programsAmong(files);
  const checks = await Promise.allSettled(
    paths.map((path) => engine.programHash(path, files.get(path)?.bytes ?? new Uint8Array())),
  );
  const valid = paths.filter((_, index) => checks[index]?.status === "fulfilled");
  if (valid.length > 0) return valid;
  throw checks[0]?.status === "rejected" ? checks[0].reason : new Error("there is no .COM, .EXE or .BAT file in it.");
}

/** Keeps a program or a ZIP, and runs it. Files that were given before open with all that the program has saved since. */
export async function openProgram(file: NamedBytes, beside: NamedBytes[]): Promise<void> {
  const { id, files, path } = await withEngine("play", async (engine) => {
    const given = isZip(file) ? await engine.unzip(file.bytes) : looseFiles([file, ...beside]);
    const named = await engine.withDosNames(given, true);
    const files = new Map(named);
    const path = await engine.obviousStarter(await runnable(engine, files), isZip(file) ? file.name : "");
    return { files, path, id: await engine.fingerprint(named) };
  });
  await driveOf(id).create(files);
  const settings = defaultSettings(file.name, path ?? null);
  await programs.update((all) => (all.has(id) ? all : new Map(all).set(id, settings)));
  if (waitingTraces.size === 0) go(`original/${id}`);
}

export async function openState(file: NamedBytes): Promise<void> {
  const { id, path } = await withEngine("emulator", (engine) => findProgram(engine, file));
  const state = { time: Date.now(), path, bytes: file.bytes, fileName: file.name };
  await keepState(id, state);
  openedState.value = { id, state };
  go(`original/${id}`);
}

export async function openTrace({ name, bytes }: NamedBytes): Promise<void> {
  const shown = location.hash === `#/${REPLAY_PAGE}` ? openedTraces.value : [];
  openedTraces.value = [{ name, bytes }, ...shown];
  go(REPLAY_PAGE);
}

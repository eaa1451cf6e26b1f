/** Finds the program that a trace or a save state was made with. */

import type { Engine } from "../../engine/client";
import type { NamedBytes } from "../../files/bytes";
import { DEMO, driveOf, GAME } from "./drive";
import { programs, programsAmong } from "./programs";

export interface FoundProgram {
  id: string;
  path: string | null;
}

export class MissingProgram extends Error {}

/**
 * It is the demo, the user's copy of F.Godmom, or the latest kept program with the right hash.
 * A trace needs the engine's `analysis` part, and a state its `emulator` part.
 */
export async function findProgram(
  engine: Engine<"analysis"> | Engine<"emulator">,
  file: NamedBytes,
): Promise<FoundProgram> {
  const { sha256, isDemo, description } = await engine.madeWith(file.name, file.bytes);
  if (isDemo) return { id: DEMO, path: null };
  for (const id of new Set([GAME, ...[...(await programs.read()).keys()].reverse()])) {
    const files = await driveOf(id).read();
    for (const path of programsAmong(files)) {
      const bytes = files.get(path)?.bytes;
      // A file that is no valid program is just not the one.
      if (bytes && (await engine.programHash(path, bytes).catch(() => "")) === sha256) return { id, path };
    }
  }
  throw new MissingProgram(`${file.name}: ${description}, which this browser does not have. Add that program too.`);
}

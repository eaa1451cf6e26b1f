import { type Engine, withEngine } from "../../engine/client";
import type { Bytes, NamedBytes } from "../../files/bytes";
import { ORIGINAL, OWN, storeSaves } from "../../game/saves";
import { gameCopy, knownExe } from "../../storage/library";
import { messageOf, notify } from "../../ui/notices";

/** Adds the games in `file` to the saved games called `name`. `exe` is the copy whose file it is, if it is F.Godmom's. */
export async function importSaves(engine: Engine, file: NamedBytes, name: string, exe?: Bytes): Promise<void> {
  const count = (await engine.describe_saves(exe, file.bytes)).filter((slot) => slot.used).length;
  const clashed = await storeSaves(name, file.bytes, (stored) => engine.import_saves(exe, file.bytes, stored));
  const earlier = clashed ? " What was in those slots is kept, under Saves in the play menu." : "";
  notify(`${file.name} is added, with ${count} saved ${count === 1 ? "game" : "games"}.${earlier}`);
}

/** The two games scramble their files differently, so a file reads as only one of them. */
export async function openSaves(file: NamedBytes): Promise<void> {
  const exe = knownExe(await gameCopy.read());
  await withEngine("play", async (engine) => {
    const problem = await engine.describe_saves(undefined, file.bytes).then(() => undefined, messageOf);
    if (problem === undefined) return importSaves(engine, file, OWN);
    if (!exe) throw new Error(`${problem}. If these are saved games of F.Godmom, add that game first.`);
    return importSaves(engine, file, ORIGINAL, exe);
  });
}

/** The publisher's extra levels belong with the user's copy, whose hints they use. Those that it has already stay. */
export async function keepIfExtraLevels({ name, bytes }: NamedBytes): Promise<void> {
  if (name.toUpperCase() !== "EXTRASCR.FGM") return;
  await gameCopy.update((copy) => copy && { ...copy, extraLevels: copy.extraLevels ?? bytes });
}

/** Takes files from a drop or a picker to the page that opens their kind. */

import { withEngine } from "../engine/client";
import type { FileKind } from "../engine/generated/play/engine";
import { reportFile } from "../ui/notices";
import { type NamedBytes, readFile } from "./bytes";

export type Identified = NamedBytes & FileKind;

/** Files are opened in this order, so that a trace or a state finds the program that was dropped with it. */
const ORDER: FileKind["kind"][] = ["game", "zip", "program", "saves", "levels", "sounds", "state", "trace", "script"];

async function open(file: Identified, beside: NamedBytes[]): Promise<void> {
  switch (file.kind) {
    case "game":
      return (await import("../pages/home/open")).openGame(file);
    case "saves":
      return (await import("../pages/play/open")).openSaves(file);
    case "script":
      return (await import("../pages/compare/open")).openScript(file);
    case "levels":
      await (await import("../pages/play/open")).keepIfExtraLevels(file);
      return (await import("../pages/editor/open")).openLevels(file);
    case "sounds":
      return (await import("../pages/sounds/open")).openSounds(file);
    case "program":
    case "zip":
      return (await import("../pages/original/open")).openProgram(file, beside);
    case "state":
      return (await import("../pages/original/open")).openState(file);
    case "trace":
      return (await import("../pages/original/open")).openTrace(file);
  }
}

/** Opens each file. One that fails is reported, and does not stop the others. */
export async function openFiles(dropped: File[]): Promise<void> {
  const read = dropped.map((file) => readFile(file).catch((cause: unknown) => reportFile(file.name, cause)));
  const files = (await Promise.all(read)).filter((file) => file !== undefined);
  const results = await withEngine("play", (engine) =>
    Promise.allSettled(files.map(async (file) => ({ ...file, ...(await engine.identify(file.name, file.bytes)) }))),
  );
  const known = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  // Beside a DOS program, a file of no known kind is one of the program's own, and so are further programs.
  const program = known.find((file) => file.kind === "program");
  // But levels and saved games that come with F.Godmom are F.Godmom's.
  const hasGame = known.some((file) => file.kind === "game");
  const ownKinds = hasGame ? ["program"] : ["program", "levels", "saves", "sounds"];
  const isProgramsOwn = (file: Identified): boolean =>
    program !== undefined && file !== program && ownKinds.includes(file.kind);
  for (const [index, result] of results.entries()) {
    if (result.status === "rejected" && !program) reportFile(files[index]?.name ?? "", result.reason);
  }
  const toOpen = known
    .filter((file) => !isProgramsOwn(file))
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  const beside = files.filter(({ bytes }) => !toOpen.some((file) => file.bytes === bytes));
  for (const file of toOpen) {
    await open(file, beside).catch((cause: unknown) => reportFile(file.name, cause));
  }
}

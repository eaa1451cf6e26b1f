import type { FoundCopy } from "../../engine/generated/play/engine";
import { chooseSet } from "../../game/settings";
import { gameCopy } from "../../storage/library";
import { askToPersist } from "../../storage/stored";
import { notify, reportFile } from "../../ui/notices";
import { openLevels } from "../editor/open";
import { openSaves } from "../play/open";

/** Keeps the user's copy of F.Godmom, and takes in the files that lay beside it. */
export async function openGame({ exe, isKnownBuild, companions }: FoundCopy): Promise<void> {
  if (!isKnownBuild && (await gameCopy.read())?.isKnownBuild) {
    throw new Error("this is another build of F.Godmom than version 4.0, which you have. Remove that one first.");
  }
  const files = new Map(companions);
  await gameCopy.update((old) => ({ exe, isKnownBuild, extraLevels: files.get("EXTRASCR.FGM") ?? old?.extraLevels }));
  if (isKnownBuild) await chooseSet("original");
  askToPersist();
  notify("F.Godmom is added. It stays in this browser.");
  for (const [name, open] of [
    ["SAVEGAME.DAT", openSaves],
    ["FGSCREEN.DAT", openLevels],
  ] as const) {
    const bytes = files.get(name);
    if (bytes) await open({ name, bytes }).catch((cause: unknown) => reportFile(name, cause));
  }
}

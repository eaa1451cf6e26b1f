import type { FoundCopy } from "../../engine/generated/engine";
import { gameCopy } from "../../storage/library";
import { notify } from "../../ui/notices";

export async function openGame({ exe, isKnownBuild, companions }: FoundCopy): Promise<void> {
  const extraLevels = new Map(companions).get("EXTRASCR.FGM");
  await gameCopy.update((old) => ({ exe, isKnownBuild, extraLevels: extraLevels ?? old?.extraLevels }));
  notify("F.Godmom is added. It stays in this browser.");
}

import { signal } from "@preact/signals";
import type { NamedBytes } from "../../files/bytes";
import { go } from "../../shell/route";

/** A script that the user has opened, and that the page has yet to play. */
export const openedScript = signal<NamedBytes | undefined>(undefined);

export async function openScript({ name, bytes }: NamedBytes): Promise<void> {
  openedScript.value = { name, bytes };
  go("compare");
}

import { signal } from "@preact/signals";
import type { NamedBytes } from "../../files/bytes";
import { go, route } from "../../shell/route";

/** Files that wait for the sound editor, which reads them as soon as it is ready. */
export const waitingFiles = signal<NamedBytes[]>([]);

export async function openSounds(file: NamedBytes): Promise<void> {
  waitingFiles.value = [...waitingFiles.value, file];
  if (route.value.page !== "sounds") go("sounds");
}

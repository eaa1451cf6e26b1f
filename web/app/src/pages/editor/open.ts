import type { NamedBytes } from "../../files/bytes";

export async function openLevels(file: NamedBytes): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

import type { NamedBytes } from "../../files/bytes";

export async function openSaves(file: NamedBytes): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

export async function openScript(file: NamedBytes): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

import type { NamedBytes } from "../../files/bytes";

export async function openProgram(file: NamedBytes, _beside: NamedBytes[]): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

export async function openState(file: NamedBytes): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

export async function openTrace(file: NamedBytes): Promise<void> {
  throw new Error(`${file.name} cannot be opened yet`);
}

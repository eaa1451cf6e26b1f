/** The save states of each kept program. */

import { signal } from "@preact/signals";
import { areEqual, type Bytes } from "../../files/bytes";
import { Stored } from "../../storage/stored";

export interface KeptState {
  /** When it was saved or added, in milliseconds since 1970. */
  time: number;
  /** Which of the program's files it was made with, or `null` for the demo. */
  path: string | null;
  /** The file, as the command line reads it. */
  bytes: Bytes;
  /** A small picture of the screen, as a data address. A state that came as a file has the file's name instead. */
  picture?: string;
  fileName?: string;
}

const lists = new Map<string, Stored<KeptState[]>>();

/** The newest is first. */
export function statesOf(id: string): Stored<KeptState[]> {
  const list = lists.get(id) ?? new Stored<KeptState[]>({ key: `states/${id}`, name: "your save states", empty: [] });
  lists.set(id, list);
  return list;
}

export async function keepState(id: string, state: KeptState): Promise<void> {
  await statesOf(id).update((all) => [state, ...all.filter(({ bytes }) => !areEqual(bytes, state.bytes))]);
}

export async function removeState(id: string, state: KeptState): Promise<void> {
  await statesOf(id).update((all) => all.filter(({ bytes }) => !areEqual(bytes, state.bytes)));
}

/** A state that the user has opened, and that the page has yet to load. */
export const openedState = signal<{ id: string; state: KeptState } | undefined>(undefined);

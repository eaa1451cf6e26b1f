/** The sounds that the user has changed in the sound editor, and that the game then plays. */

import { Stored } from "../storage/stored";

/** The length is in timer ticks for an effect and in milliseconds for a tune, as in `extract`'s text files. */
export type Note = readonly [hertz: number, length: number];

/** Notes by the name of their sound's file, such as "penny". */
export type Sounds = Readonly<Record<string, readonly Note[]>>;

/** Our own game and the original each have their own changes. A sound that is as built in is not listed. */
export interface SoundEdits {
  own: Sounds;
  original: Sounds;
}

export const soundEdits = new Stored<SoundEdits>({
  key: "sounds",
  name: "your sounds",
  empty: { own: {}, original: {} },
});

/** The changed sounds, in the form that the engine takes. */
export async function editedSounds(isOriginal: boolean): Promise<string> {
  const { own, original } = await soundEdits.read();
  return JSON.stringify(isOriginal ? original : own);
}

/** The page's address says which sound is open, as in `#/sounds/own/penny`, so that a reload comes back to it. */

import type { SoundEdits } from "../../game/sounds";
import { route } from "../../shell/route";
import { FIRST_SOUND, SOUNDS, type SoundInfo } from "./catalog";

export function addressed(): { set: string; sound: SoundInfo } {
  const [set = "", name = ""] = route.value.rest.split("/");
  return { set, sound: SOUNDS.get(name) ?? FIRST_SOUND };
}

/** It adds nothing to the browser's history, so Back leaves the editor. */
export function show(set: keyof SoundEdits, name: string): void {
  location.replace(`#/sounds/${set}/${name}`);
}

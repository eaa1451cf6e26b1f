/** What the player has chosen in the menu. */

import { Stored } from "../storage/stored";
import { TabValue } from "../storage/tabValue";

export interface Settings {
  /** 1 is the original's 9.1 steps a second. */
  speed: number;
  /** Whose pictures and sounds are used for levels that come with neither, when there is a copy of F.Godmom. */
  art: "original" | "own";
  touch: "auto" | "on" | "off";
  /** The changes to the default keys, as the core's key map writes them. */
  keyMap: string;
  /** The rest is for the play page alone, so that a daily or a shared level is the same for everyone. */
  cga: boolean;
  cheats: string[];
  /** More words for the game's command line. */
  words: string;
  /** The name of the level set that was played last. */
  set: string;
}

export const settings = new Stored<Settings>({
  key: "settings",
  name: "your settings",
  empty: { speed: 1, art: "original", touch: "auto", keyMap: "", cga: false, cheats: [], words: "", set: "own" },
});

export function changeSettings(change: Partial<Settings>): Promise<Settings> {
  return settings.update((old) => ({ ...old, ...change }));
}

/** The set that this tab plays, so that a reload does not take it to the one that another tab has chosen since. */
export const tabSet = new TabValue<string>("level-set");

export function chooseSet(set: string): Promise<Settings> {
  tabSet.write(set);
  return changeSettings({ set });
}

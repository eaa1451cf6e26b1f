import type { Settings } from "../../game/settings";

export interface Cheat {
  /** Its word on the game's command line. */
  word: string;
  label: string;
  /** In F.Godmom it needs the keyword that registered players were sent. */
  isForRegistered?: boolean;
}

export const CHEATS: Cheat[] = [
  { word: "IMMORT", label: "Never run out of lives" },
  { word: "SLOCRAB", label: "Slow crabs" },
  { word: "SCARE", label: "Crabs run away" },
  { word: "AW", label: "Start with the warp key" },
  { word: "MESSY", label: "Everyone leaves a trail" },
  { word: "ML", label: "99 lives", isForRegistered: true },
  { word: "LT", label: "Spells last ten seconds", isForRegistered: true },
  { word: "LA", label: "Crabs stay away for ten seconds", isForRegistered: true },
  { word: "CFC", label: "Be a crab", isForRegistered: true },
];

/** With F.Godmom's art, the cheats for registered players are given only by typing them beside the keyword. */
export function offeredCheats(isOriginalArt: boolean): Cheat[] {
  return CHEATS.filter(({ isForRegistered }) => !(isOriginalArt && isForRegistered));
}

export function commandLine({ cheats, words }: Pick<Settings, "cheats" | "words">, isOriginalArt: boolean): string {
  const ticked = offeredCheats(isOriginalArt).filter(({ word }) => cheats.includes(word));
  return [...ticked.map(({ word }) => word), isOriginalArt ? words : ""].join(" ");
}

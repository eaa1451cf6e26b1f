/** The player's daily results, as they are stored. The engine works out which is best, and the streak. */

import type { Engine } from "../../engine/client";
import type { DailyPuzzle, DailyWin } from "../../engine/generated/play/engine";
import type { GameResult } from "../../game/GameView";
import { Stored } from "../../storage/stored";
import { partsOf } from "./dates";

export type Help = DailyWin["help"][number];

export interface Win {
  date: string;
  /** The version of the generator that made the puzzle. */
  version: number;
  steps: number;
  help: Help[];
  /** The run as an input script, by which it can be verified. It is empty if none could be written. */
  script: string;
}

export interface DailyResults {
  /** Each win that was its day's best so far. They are only ever added, so tabs cannot undo each other's. */
  wins: Win[];
  /** The dates whose hints have been read. */
  hinted: string[];
}

export const results = new Stored<DailyResults>({
  key: "daily",
  name: "your daily results",
  empty: { wins: [], hinted: [] },
});

export interface Standing {
  streak: number;
  best?: Win;
  shareLine?: string;
}

export async function standingOn(engine: Engine, wins: Win[], date: string, par: number): Promise<Standing> {
  const outlines = wins.map(({ date, steps, help }) => ({ date: partsOf(date), steps, help }));
  const { streak, best, shareLine } = await engine.daily_standing(outlines, partsOf(date), par);
  return { streak, best: best === undefined ? undefined : wins[best], shareLine };
}

export function noteHint(date: string): Promise<DailyResults> {
  return results.update((all) => (all.hinted.includes(date) ? all : { ...all, hinted: [...all.hinted, date] }));
}

/** What came of the run that has just ended. */
export type Outcome = { kind: "lost" | "shown" } | { kind: "first" | "better" | "slower"; steps: number };

export async function keepRun(engine: Engine, date: string, puzzle: DailyPuzzle, run: GameResult): Promise<Outcome> {
  const { wins, hinted } = await (run.usedHint ? noteHint(date) : results.read());
  if (!run.won) return { kind: "lost" };
  if (run.finishedByShowMe) return { kind: "shown" };
  const used: [Help, boolean][] = [
    ["hint", hinted.includes(date)],
    ["rewind", run.usedRewind],
    ["show_me", run.usedShowMe],
  ];
  const { steps, script } = run;
  const help = used.filter(([, wasUsed]) => wasUsed).map(([name]) => name);
  const win = { date, version: puzzle.version, steps, help, script };
  const { best } = await standingOn(engine, [...wins, win], date, puzzle.par);
  if (best !== win) return { kind: "slower", steps };
  await results.update((all) => ({ ...all, wins: [...all.wins, win] }));
  return { kind: wins.some((earlier) => earlier.date === date) ? "better" : "first", steps };
}

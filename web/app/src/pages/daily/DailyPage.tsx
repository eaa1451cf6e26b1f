/** `#/daily` is today's puzzle, `#/daily/DATE` another day's, and `#/daily/DATE/play` the game itself. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useEngine } from "../../engine/hooks";
import { type GameResult, GameView } from "../../game/GameView";
import { settings } from "../../game/settings";
import { route } from "../../shell/route";
import { gameCopy, knownExe } from "../../storage/library";
import { report } from "../../ui/notices";
import { Loading, Problem } from "../../ui/states";
import { dayAndMonth, FIRST_DATE, isDate, partsOf, pathOf, useToday } from "./dates";
import { Overview } from "./Overview";
import { keepRun, type Outcome } from "./results";
import "./daily.css";

function NoPuzzle({ message }: { message: string }): JSX.Element {
  return (
    <div class="page narrow">
      <h1>Daily puzzle</h1>
      <Problem message={message}>
        <a class="button" href="#/daily">
          Today's puzzle
        </a>
      </Problem>
    </div>
  );
}

function DayPage({ date, today, isPlaying }: { date: string; today: string; isPlaying: boolean }): JSX.Element {
  const [outcome, setOutcome] = useState<Outcome>();
  useEffect(() => void (isPlaying && setOutcome(undefined)), [isPlaying]);
  const { value, error } = useEngine(
    "play",
    async (engine) => {
      const [copy, { art }] = await Promise.all([gameCopy.read(), settings.read()]);
      return { engine, puzzle: await engine.daily_puzzle(partsOf(date), art === "own" ? undefined : knownExe(copy)) };
    },
    [date],
  );
  if (error) return <NoPuzzle message={`The puzzle could not be made: ${error}`} />;
  if (!value) return <Loading />;
  const { engine, puzzle } = value;
  if (!isPlaying) return <Overview engine={engine} date={date} today={today} puzzle={puzzle} outcome={outcome} />;

  // The game takes no place in the history, so that Back does not start it again.
  const leave = (): void => location.replace(`#/${pathOf(date)}`);
  const end = (run: GameResult): void => void keepRun(engine, date, puzzle, run).then(setOutcome, report).then(leave);
  return (
    <>
      <h1 class="unseen">The puzzle of {dayAndMonth(date)}</h1>
      <GameView
        start={{ levels: puzzle.levels, seed: puzzle.seed, place: `daily/${date}` }}
        onEnd={end}
        onExit={leave}
      />
    </>
  );
}

function objection(date: string, today: string): string | undefined {
  if (!isDate(date)) return "This link has no date that the calendar knows. It may have been cut short.";
  if (date > today) return `No peeking! The puzzle of ${dayAndMonth(date)} ${date.slice(0, 4)} comes out on that day.`;
  if (date < FIRST_DATE && date !== today) return `The first daily puzzle is that of ${dayAndMonth(FIRST_DATE)} 2026.`;
}

export default function DailyPage(): JSX.Element {
  const today = useToday();
  const [asked, part] = route.value.rest.split("/");
  const date = asked || today;
  const message = objection(date, today);
  if (message) return <NoPuzzle message={message} />;
  return <DayPage key={date} date={date} today={today} isPlaying={part === "play"} />;
}

/** What the family server adds to a day's page. */

import { Flame } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { currentAccount } from "../../family/account";
import { scoresRevision } from "../../family/outbox";
import { useFetched } from "../../family/useFetched";
import { Pager } from "../family/Pager";
import { Scoreboard } from "../family/Scoreboard";
import { dayAndMonth } from "./dates";

interface PastDays {
  days: { date: string; finishers: number; winner: string; steps: number; own_steps: number | null }[];
  streaks: { name: string; days: number }[];
}

const DAYS_IN_A_PAGE = 7;

export function DayScores({ date }: { date: string }): JSX.Element {
  return (
    <section class="card stack" aria-label="Scoreboard">
      <h2>Family scoreboard</h2>
      {currentAccount() ? (
        <Scoreboard puzzle={`daily/${date}`} page={`daily/${date}`} top={8} />
      ) : (
        <p class="muted">
          <a href="#/family">Sign in</a> to be on it, and to race the others' ghosts.
        </p>
      )}
    </section>
  );
}

export function FamilyHistory({ today }: { today: string }): JSX.Element | null {
  const [pages, setPages] = useState<string[]>([]);
  const { value } = useFetched<PastDays>(`daily?before=${pages.at(-1) ?? today}`, scoresRevision.value);
  if (!value || value.days.length + value.streaks.length + pages.length === 0) return null;
  const { days, streaks } = value;
  const oldest = days[DAYS_IN_A_PAGE - 1]?.date;
  return (
    <section class="card stack" aria-label="Streaks and past days">
      <h2>Streaks and past days</h2>
      <ul class="row family-streaks">
        {streaks.map(({ name, days }) => (
          <li key={name} class="daily-streak">
            <Flame size={18} />{" "}
            <span>
              <bdi>{name}</bdi>: {days} {days === 1 ? "day" : "days"}
            </span>
          </li>
        ))}
      </ul>
      {days.length > 0 && (
        <table class="past-days">
          <thead>
            <tr>
              <th>Day</th>
              <th>Winner</th>
              <th>You</th>
              <th>Finished</th>
            </tr>
          </thead>
          <tbody>
            {days.map(({ date, finishers, winner, steps, own_steps }) => (
              <tr key={date}>
                <td>
                  <a href={`#/daily/${date}`}>{dayAndMonth(date)}</a>
                </td>
                <td>
                  <bdi>{winner}</bdi>, {steps}
                </td>
                <td>{own_steps ?? "–"}</td>
                <td>{finishers}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pager pages={pages} next={oldest} labels={["Later days", "Earlier days"]} onChange={setPages} />
    </section>
  );
}

import { ChevronLeft, ChevronRight, Lock, Star } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { addDays, dayAndMonth, FIRST_DATE, mondayOf, partsOf, pathOf, weekdayOf } from "./dates";
import { results } from "./results";

interface Props {
  /** The day that the page shows. */
  shown: string;
  today: string;
}

function Day({ date, shown, today }: Props & { date: string }): JSX.Element {
  const isWon = results.value.wins.some((win) => win.date === date);
  const isOpen = date === today || (date >= FIRST_DATE && date < today);
  const state = isWon ? "won" : isOpen ? "not won yet" : "no puzzle yet";
  const contents = (
    <>
      <span aria-hidden="true">{date === today ? "Today" : weekdayOf(date).slice(0, 3)}</span>
      {isOpen ? <Star /> : <Lock />}
      <b aria-hidden="true">{partsOf(date)[2]}</b>
      <span class="unseen">{`${weekdayOf(date)} ${dayAndMonth(date)}, ${state}`}</span>
    </>
  );
  return isOpen ? (
    <a class="daily-day" href={`#/${pathOf(date)}`} data-won={isWon} aria-current={date === shown && "date"}>
      {contents}
    </a>
  ) : (
    <span class="daily-day">{contents}</span>
  );
}

/** Seven days with a star for each that is won, and the way to earlier weeks. */
export function Week({ shown, today }: Props): JSX.Element {
  const [monday, setMonday] = useState(mondayOf(shown));
  useEffect(() => setMonday(mondayOf(shown)), [shown]);
  const days = Array.from({ length: 7 }, (_, index) => addDays(monday, index));
  const turn = (Icon: typeof Star, label: string, by: number, isEnabled: boolean): JSX.Element => (
    <button
      type="button"
      class="button quiet icon"
      aria-label={label}
      disabled={!isEnabled}
      onClick={() => setMonday(addDays(monday, by))}
    >
      <Icon />
    </button>
  );
  return (
    <nav class="card daily-week" aria-label="Days">
      <div class="daily-week-title">
        {turn(ChevronLeft, "The week before", -7, monday > FIRST_DATE)}
        <h2>{monday === mondayOf(today) ? "This week" : `The week of ${dayAndMonth(monday)}`}</h2>
        {turn(ChevronRight, "The week after", 7, monday < mondayOf(today))}
      </div>
      <ol>
        {days.map((date) => (
          <li key={date}>
            <Day date={date} shown={shown} today={today} />
          </li>
        ))}
      </ol>
    </nav>
  );
}

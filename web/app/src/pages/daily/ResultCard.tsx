import { Copy, Share2 } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { DailyPuzzle } from "../../engine/generated/play/engine";
import { notify, report } from "../../ui/notices";
import type { Help, Outcome, Standing } from "./results";

interface Props {
  date: string;
  puzzle: DailyPuzzle;
  standing: Standing;
  outcome: Outcome | undefined;
}

const HELP_NAMES: Record<Help, string> = { hint: "the hint", rewind: "rewind", show_me: "Show me", cheats: "cheats" };

/** A heading, and a sentence to go under it. */
function verdict(outcome: Outcome | undefined): [string, string?] {
  switch (outcome?.kind) {
    case "first":
      return ["You did it!"];
    case "better":
      return ["A new best!"];
    case "slower":
      return ["You did it again!", `That took ${outcome.steps} steps. Your best is kept.`];
    case "shown":
      return ["That's how it's done", "Show me finished that run, so it does not count. Now you try!"];
    case "lost":
      return ["Not this time", "Have another go, or peek at the hint."];
    default:
      return ["Solved!"];
  }
}

function ShareLine({ text }: { text: string }): JSX.Element {
  const line = useRef<HTMLParagraphElement>(null);
  const copy = (): void => {
    if (line.current) getSelection()?.selectAllChildren(line.current);
    // `navigator.clipboard` needs a secure context, which a phone on the home network does not have.
    const isCopied = document.execCommand("copy");
    notify(isCopied ? "Copied. Paste it into a message!" : "The browser would not copy. The line is selected for you.");
  };
  return (
    <>
      <p class="daily-share-line" ref={line}>
        {text}
      </p>
      <div class="row">
        <button type="button" class="button" onClick={copy}>
          <Copy /> Copy
        </button>
        {"share" in navigator && (
          <button type="button" class="button" onClick={() => navigator.share({ text }).catch(report)}>
            <Share2 /> Share
          </button>
        )}
      </div>
    </>
  );
}

/** How the last run ended, and the day's best win with its streak and the line to share. */
export function ResultCard({ date, puzzle, standing, outcome }: Props): JSX.Element {
  const { best, streak, shareLine } = standing;
  const [heading, remark] = verdict(outcome);
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => void (outcome && title.current?.focus()), [outcome]);
  const figures: [string, number | undefined][] = [
    ["your steps", best?.steps],
    ["steps to beat", puzzle.par],
    [streak === 1 ? "day in a row" : "days in a row", streak],
  ];
  return (
    <section class="card stack daily-result" aria-label="Result" data-outcome={outcome?.kind}>
      <h2 ref={title} tabIndex={-1}>
        {heading}
      </h2>
      {remark && <p>{remark}</p>}
      {best && (
        <>
          <ul class="daily-figures">
            {figures.map(([label, figure]) => (
              <li key={label}>
                <b>{figure}</b> {label}
              </li>
            ))}
          </ul>
          <p class="muted">
            {best.help.length ? `With ${best.help.map((it) => HELP_NAMES[it]).join(" and ")}` : "With no help at all"},
            you found: {puzzle.tricks.join(", ")}.
          </p>
          <ShareLine text={`${shareLine} ${new URL(`#/daily/${date}`, location.href)}`} />
        </>
      )}
    </section>
  );
}

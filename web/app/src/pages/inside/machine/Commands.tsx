/** The command line of `godmom debug`. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PanelProps } from "./DebugSession";
import { VERBATIM } from "./PlaceForm";

function Log({ session }: PanelProps): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const text = session.log.value;
  useEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [text]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre ref={box} class="command-log" role="log" aria-label="Output" aria-live="off" tabIndex={0}>
      {text || "Every button here gives the debugger a command, and you can type many more."}
    </pre>
  );
}

export function Commands({ session }: PanelProps): JSX.Element {
  const [line, setLine] = useState("");
  const history = useRef({ lines: [] as string[], back: 0 }).current;
  /** An empty line repeats the last command, as in the terminal. */
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const command = line.trim() || history.lines.at(-1);
    if (!command) return;
    if (command !== history.lines.at(-1)) history.lines.push(command);
    history.back = 0;
    setLine("");
    session.command(command);
  };
  const press = (event: KeyboardEvent): void => {
    if (event.key === "Escape") session.stop();
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    history.back = Math.max(0, Math.min(history.lines.length, history.back + by));
    setLine(history.lines[history.lines.length - history.back] ?? "");
  };
  return (
    <>
      <Log session={session} />
      <form class="place-form" onSubmit={submit}>
        <input
          aria-label="Command"
          placeholder="help"
          value={line}
          maxLength={1000}
          onInput={(event) => setLine(event.currentTarget.value)}
          onKeyDown={press}
          {...VERBATIM}
        />
        <button type="submit" class="button">
          Do it
        </button>
      </form>
    </>
  );
}

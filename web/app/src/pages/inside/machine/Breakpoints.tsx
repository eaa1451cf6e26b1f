import { History, X } from "lucide-preact";
import type { JSX } from "preact";
import type { PanelProps } from "./DebugSession";
import { PlaceForm } from "./PlaceForm";

function List({ session }: PanelProps): JSX.Element {
  const breakpoints = session.panels.value?.breakpoints ?? [];
  if (breakpoints.length === 0) {
    return (
      <p class="muted">
        A breakpoint stops before an instruction: try <code>step_begins</code>. A watchpoint stops after a write: try{" "}
        <code>seed</code>.
      </p>
    );
  }
  return (
    <>
      <ul class="breakpoints">
        {breakpoints.map(([number, text, isEnabled]) => (
          <li key={number}>
            <label class="check">
              <input
                type="checkbox"
                checked={isEnabled}
                onChange={() => session.commandWhileRunning(`${isEnabled ? "disable" : "enable"} ${number}`)}
              />
              <code>
                {number}: {text}
              </code>
            </label>
            <button
              type="button"
              class="button quiet icon"
              aria-label={`Remove ${text}`}
              onClick={() => session.commandWhileRunning(`delete ${number}`)}
            >
              <X />
            </button>
          </li>
        ))}
      </ul>
      <button type="button" class="button" onClick={() => session.command("reverse-continue")}>
        <History /> Run backwards to one
      </button>
    </>
  );
}

export function Breakpoints({ session }: PanelProps): JSX.Element {
  const add = async (place: string, command = "break"): Promise<void> => {
    const error = await session.commandWhileRunning(`${command} ${place}`);
    if (error) throw new Error(error);
  };
  return (
    <>
      <PlaceForm label="Stop at" onPlace={add}>
        <button type="submit" class="button" value="break">
          Break
        </button>
        <button type="submit" class="button" value="watch">
          Watch
        </button>
      </PlaceForm>
      <List session={session} />
    </>
  );
}

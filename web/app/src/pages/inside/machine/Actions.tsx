import type { ComponentChildren, JSX } from "preact";
import type { PanelProps } from "./DebugSession";

interface Props extends PanelProps {
  /** A field or an address. */
  place: string;
  /** What is said about it. */
  children: ComponentChildren;
}

/** What can be done with the chosen byte or field. */
export function Actions({ session, place, children }: Props): JSX.Element {
  return (
    <div class="row actions">
      <p>{children}</p>
      <button type="button" class="button" onClick={() => session.commandWhileRunning(`watch ${place}`)}>
        Stop when it is written
      </button>
      <button type="button" class="button" onClick={() => session.command(`writer ${place}`)}>
        Back to its last write
      </button>
    </div>
  );
}

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { report } from "../../../ui/notices";
import { Screen } from "../../../ui/Screen";
import type { PanelProps } from "./DebugSession";

/** What each plane adds to a colour, unless the program has changed the palette. */
const MEANINGS = ["blue", "green", "red", "bright"];

export function Planes({ session }: PanelProps): JSX.Element {
  useEffect(() => {
    session.showsPlanes = true;
    session.refresh().catch(report);
    return () => {
      session.showsPlanes = false;
    };
  }, [session]);
  if (!session.hasPlanes.value) return <p class="muted">In this video mode the screen has no planes.</p>;
  return (
    <div class="planes">
      {session.planes.map((frame, plane) => (
        <figure key={plane}>
          <Screen label={`Plane ${plane}`} frame={frame} />
          <figcaption>
            {plane}: {MEANINGS[plane]}
          </figcaption>
        </figure>
      ))}
    </div>
  );
}

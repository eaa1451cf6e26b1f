import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Frame } from "../../engine/generated/engine";
import { useEngine, useFrameLoop } from "../../engine/hooks";
import { Screen } from "../../ui/Screen";
import { Problem } from "../../ui/states";

/** The built-in DOS game on the emulator, beside its twin. */
export function Demo(): JSX.Element {
  const { value: run, error } = useEngine((engine) => new engine.DemoRun(), []);
  const original = useSignal<Frame | undefined>(undefined);
  const twin = useSignal<Frame | undefined>(undefined);
  const verdict = useSignal("Starting the PC…");
  useFrameLoop(run, async (run, elapsed) => {
    const { output, steps, hasDiverged } = await run.tick(elapsed);
    if (output.panels.length > 0) [original.value, twin.value] = output.panels;
    verdict.value = hasDiverged ? `They differ after ${steps} steps.` : `No difference in ${steps} steps.`;
  });
  if (error) return <Problem message={error} />;
  return (
    <div class="demo">
      <figure>
        <Screen label="A maze game, running on the emulator" frame={original} aspect={4 / 3} />
        <figcaption>A DOS program on an 8086</figcaption>
      </figure>
      <figure>
        <Screen label="The same game, rewritten" frame={twin} aspect={4 / 3} />
        <figcaption>Its twin, written in Rust</figcaption>
      </figure>
      <p class="demo-verdict">{verdict}</p>
    </div>
  );
}

/** The debugger: the running program beside its panels. */

import { RotateCcw } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { useEngine, useFrameLoop } from "../../../engine/hooks";
import type { Bytes } from "../../../files/bytes";
import { settings } from "../../../game/settings";
import { isPageWhole, Later } from "../../../ui/Later";
import { Loading, Problem } from "../../../ui/states";
import { CopyNote } from "../CopyNote";
import { range } from "../format";
import { DebugSession } from "./DebugSession";
import { Monitor } from "./Monitor";
import { NAMES_LIST } from "./PlaceForm";
import { Workbench } from "./Workbench";
import "./machine.css";

/** `memory` is the place that the memory panel shows first. */
const ORIGINAL = { name: "F.Godmom", levels: 50, memory: "crabs[0]" };
const DEMO = { name: "Firefly", levels: 4, memory: "seed" };

function Running({ session, isOriginal }: { session: DebugSession; isOriginal: boolean }): JSX.Element {
  // A running machine would take a core, and have panels drawn again in the frames that add the others.
  const hasStarted = useRef(false);
  useFrameLoop(session, async (session, elapsed) => {
    hasStarted.current ||= isPageWhole.peek();
    if (hasStarted.current) await session.tick(elapsed);
  });
  const names = useMemo(() => [...new Set(session.names)].map((name) => <option key={name} value={name} />), [session]);
  return (
    <>
      <Workbench session={session} monitor={<Monitor session={session} isOriginal={isOriginal} />} />
      <datalist id={NAMES_LIST}>
        <Later>{names}</Later>
      </datalist>
    </>
  );
}

export function LiveMachine({ exe, nav }: { exe: Bytes | undefined; nav: ComponentChildren }): JSX.Element {
  const [start, setStart] = useState({ wantsDemo: false, level: 1 });
  const copy = start.wantsDemo ? undefined : exe;
  const program = copy ? ORIGINAL : DEMO;
  const level = Math.min(start.level, program.levels);
  const { value: session, error } = useEngine(
    "inside",
    async (engine) => {
      const run = await new engine.DebugRun(copy, level, (await settings.read()).keyMap);
      const session = new DebugSession(run, await run.names());
      await session.showMemory(await run.locate(program.memory));
      return session;
    },
    [copy, start],
  );
  const choices = (program: typeof DEMO): JSX.Element[] =>
    range(program.levels, 1).map((level) => (
      <option key={level} value={`${program.name} ${level}`}>
        {program.name}, level {level}
      </option>
    ));
  const choose = (choice: string): void => {
    const [name, level] = choice.split(" ");
    setStart({ wantsDemo: !!exe && name === DEMO.name, level: Number(level) });
  };
  return (
    <div class="machine">
      <h1 class="unseen">The live machine</h1>
      {nav}
      <Later>
        <div class="row machine-start">
          <select
            aria-label="Program and level"
            value={`${program.name} ${level}`}
            onChange={(event) => {
              choose(event.currentTarget.value);
              // The arrow keys are for the game from now on.
              event.currentTarget.blur();
            }}
          >
            {exe && choices(ORIGINAL)}
            {choices(DEMO)}
          </select>
          <button type="button" class="button" onClick={() => setStart({ ...start })}>
            <RotateCcw /> Start again
          </button>
        </div>
      </Later>
      {error && <Problem message={error} />}
      {session ? <Running session={session} isOriginal={!!copy} /> : !error && <Loading text="Starting the PC…" />}
      {!exe && <CopyNote>This is Firefly, our own DOS game. With your copy, F.Godmom itself runs here.</CopyNote>}
    </div>
  );
}

/** Lays the panels out: all at once on a wide screen, and otherwise as tabs. */

import { Braces, CircleDot, Cpu, Layers, ListOrdered, MemoryStick, SquareTerminal } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Later } from "../../../ui/Later";
import { Breakpoints } from "./Breakpoints";
import { Code } from "./Code";
import { Commands } from "./Commands";
import type { PanelProps } from "./DebugSession";
import { GameState } from "./GameState";
import { Memory } from "./Memory";
import { Planes } from "./Planes";
import { Registers } from "./Registers";

const PANELS = {
  Code: { View: Code, Icon: ListOrdered, about: "Pick a line to stop there" },
  Registers: { View: Registers, Icon: Cpu, about: "Gold ones have just changed" },
  Memory: { View: Memory, Icon: MemoryStick, about: "Writes light up, then fade" },
  Planes: { View: Planes, Icon: Layers, about: "One bit of each pixel's colour" },
  State: { View: GameState, Icon: Braces, about: "The game's variables. Pick one" },
  Breakpoints: { View: Breakpoints, Icon: CircleDot, about: "Where the machine stops by itself" },
  Commands: { View: Commands, Icon: SquareTerminal, about: "The whole debugger. Try help" },
};
export type PanelName = keyof typeof PANELS;
const NAMES = Object.keys(PANELS) as PanelName[];

/** It must agree with machine.css. */
const WIDE = matchMedia("(width >= 72rem)");

function Panel({ session, name }: PanelProps & { name: PanelName }): JSX.Element {
  const { View, about } = PANELS[name];
  return (
    <section class="panel" aria-label={name}>
      <div class="panel-title">
        <h2>{name}</h2>
        <span class="muted">{about}</span>
      </div>
      <View session={session} />
    </section>
  );
}

function TabIcon({ name }: { name: PanelName }): JSX.Element {
  const { Icon } = PANELS[name];
  return <Icon />;
}

function Tabs({ session }: PanelProps): JSX.Element {
  const shown = session.tab.value;
  const show = (name: PanelName): void => {
    session.tab.value = name;
  };
  const turn = (event: KeyboardEvent): void => {
    const by = { ArrowLeft: NAMES.length - 1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.stopPropagation();
    const next = NAMES[(NAMES.indexOf(shown) + by) % NAMES.length] ?? shown;
    show(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <div class="tabs">
      <div role="tablist" aria-label="Panels" onKeyDown={turn}>
        {NAMES.map((name) => (
          <button
            key={name}
            id={`tab-${name}`}
            type="button"
            class="button"
            role="tab"
            aria-selected={name === shown}
            tabIndex={name === shown ? 0 : -1}
            onClick={() => show(name)}
          >
            <TabIcon name={name} /> {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-labelledby={`tab-${shown}`}>
        <Later>
          <Panel key={shown} session={session} name={shown} />
        </Later>
      </div>
    </div>
  );
}

export function Workbench({ session, monitor }: PanelProps & { monitor: ComponentChildren }): JSX.Element {
  const [isWide, setWide] = useState(WIDE.matches);
  useEffect(() => {
    const life = new AbortController();
    WIDE.addEventListener("change", () => setWide(WIDE.matches), life);
    return () => life.abort();
  }, []);
  const panels = (...names: PanelName[]): JSX.Element[] =>
    names.map((name) => (
      <Later key={name}>
        <Panel session={session} name={name} />
      </Later>
    ));
  return (
    <div class="workbench">
      <div class="column beside">
        <Later>{monitor}</Later>
        {isWide && panels("Planes")}
      </div>
      {isWide ? (
        <>
          <div class="column">{panels("Code", "Breakpoints", "Commands")}</div>
          <div class="column">{panels("Registers", "Memory", "State")}</div>
        </>
      ) : (
        <Later>
          <Tabs session={session} />
        </Later>
      )}
    </div>
  );
}

/** The program's screen, with the buttons that play it and those that move its time. */

import {
  ArrowBigDown,
  ArrowBigLeft,
  ArrowBigRight,
  ArrowBigUp,
  FastForward,
  Pause,
  Play,
  Rewind,
  Square,
  StepBack,
  StepForward,
} from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { settings } from "../../../game/settings";
import { HoldButton } from "../../../game/TouchPad";
import { useInputs } from "../../../input/useInputs";

import { Screen } from "../../../ui/Screen";
import { grouped } from "../format";
import type { PanelProps } from "./DebugSession";

function Status({ session }: PanelProps): JSX.Element {
  const { step, clock = 0 } = session.panels.value ?? {};
  return (
    <p class="machine-time">
      <b>{step && `${step[1] ? "After" : "In"} game step ${grouped(step[0])}`}</b>
      <span class="muted">clock {grouped(clock)}</span>
    </p>
  );
}

function Transport({ session }: PanelProps): JSX.Element {
  const move = (act: () => void, label: string, unit: string, Icon: typeof Play): JSX.Element => (
    <button type="button" class="button" aria-label={label} title={label} onClick={act}>
      <Icon /> {unit}
    </button>
  );
  const [Icon, label, act] = session.isBusy.value
    ? [Square, "Stop", () => session.stop()]
    : session.isRunning.value
      ? [Pause, "Pause", () => session.pause()]
      : [Play, "Run", () => session.resume()];
  return (
    <div class="transport">
      {move(() => session.command("reverse-steps"), "Back one game step", "game step", Rewind)}
      {move(() => session.command("back"), "Back one instruction", "instruction", StepBack)}
      <button type="button" class="button primary" onClick={act}>
        <Icon /> {label}
      </button>
      {move(() => session.command("step"), "Forward one instruction", "instruction", StepForward)}
      {move(() => session.forwardOneGameStep(), "Forward one game step", "game step", FastForward)}
    </div>
  );
}

function Message({ session }: PanelProps): JSX.Element {
  return (
    <p class="machine-message" role="status">
      {session.isBusy.value ? "Working…" : session.message.value}
    </p>
  );
}

/** One row of buttons, so that a phone has room for a panel below it. */
function TouchKeys({ session, isOriginal }: Props): JSX.Element {
  const key = (action: string, face: ComponentChildren, label = action): JSX.Element => (
    <HoldButton action={action} class="button" label={label} onInput={(name, pressed) => session.input(name, pressed)}>
      {face}
    </HoldButton>
  );
  return (
    <div class="touch-keys">
      {key("Left", <ArrowBigLeft />)}
      {key("Up", <ArrowBigUp />)}
      {key("Down", <ArrowBigDown />)}
      {key("Right", <ArrowBigRight />)}
      {isOriginal && key("Scan", "Scan")}
      {isOriginal && key("Project", "Zap", "Zap")}
    </div>
  );
}

function KeyHelp({ isOriginal }: { isOriginal: boolean }): JSX.Element {
  if (!isOriginal) return <p class="key-help muted">Steer the firefly with the arrow keys.</p>;
  if (settings.value.keyMap) return <p class="key-help muted">Play with the same keys as on the Play page.</p>;
  return (
    <p class="key-help muted">
      Play with the arrow keys, <kbd>Z</kbd> to scan and <kbd>Space</kbd> to zap.
    </p>
  );
}

interface Props extends PanelProps {
  isOriginal: boolean;
}

export function Monitor({ session, isOriginal }: Props): JSX.Element {
  useInputs(true, (name, pressed) => session.input(name, pressed));
  return (
    <div class="monitor">
      <Screen label="The program's screen" frame={session.screen} aspect={4 / 3} />
      <TouchKeys session={session} isOriginal={isOriginal} />
      <KeyHelp isOriginal={isOriginal} />
      <Transport session={session} />
      <Status session={session} />
      <Message session={session} />
    </div>
  );
}

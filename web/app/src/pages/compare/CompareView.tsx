import { CircleCheck, ClipboardList, FastForward, Pause, Play, RotateCcw, Settings, Zap } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useFrameLoop } from "../../engine/hooks";
import { useInputs } from "../../input/useInputs";
import { Dialog } from "../../ui/Dialog";
import { Screen } from "../../ui/Screen";
import { Loading, Problem } from "../../ui/states";
import { CopyHint, KEYS, PausedCover, useStage } from "../original/stage";
import { Tool } from "../original/Tool";
import { VerdictView } from "../original/VerdictView";
import { Report } from "./Report";
import { SetupForm } from "./SetupForm";
import type { Setup, Subject } from "./setup";
import { type LiveComparison, useComparison } from "./useComparison";

interface Props {
  setup: Setup;
  subject: Subject;
  hasGame: boolean;
  onStart: (setup: Setup) => void;
}

const TITLES = { settings: "Settings", poke: "Make them differ", report: "Report" };
const CAPTIONS = ["The original", "The rewrite", "Their difference"];

/** It is apart from the page, so that each step draws only this again. */
function Tally({ live }: { live: LiveComparison }): JSX.Element {
  const { steps, finished } = live.outcome.value;
  return (
    <p class="tally">
      <CircleCheck /> The same for {steps} {steps === 1 ? "step" : "steps"}
      {finished.length > 0 && `, with ${finished.length} ${finished.length === 1 ? "level" : "levels"} finished`}
    </p>
  );
}

export function CompareView({ setup, subject, hasGame, onStart }: Props): JSX.Element {
  const { value: live, error } = useComparison(subject, setup);
  const [dialog, setDialog] = useState<keyof typeof TITLES>();
  const [atFullSpeed, setFullSpeed] = useState(!!setup.script);
  const [verdict, isPaused] = [live?.verdict.value, live?.isPaused.value ?? false];
  const isRunning = !!live && !verdict;
  const onKey = (source: string, pressed: boolean): void => live?.key(source, pressed);
  const stage = useStage({ touchControls: setup.script ? "none" : "pad", id: subject.id, onKey });
  useFrameLoop(isRunning && !dialog ? live : undefined, (live, elapsed) => live.tick(elapsed, atFullSpeed));
  useInputs(isRunning && !dialog && !setup.script, (source, pressed, isRepeat) => isRepeat || onKey(source, pressed), {
    takesTab: true,
  });
  const close = (): void => setDialog(undefined);
  const poke = async (change: () => unknown): Promise<void> => {
    close();
    await live?.setPaused(false);
    await change();
  };

  return (
    <div class={`stage compare ${stage.classes} ${verdict ? "over" : ""}`}>
      <div class="stage-title">
        <h1>Compare {subject.title}</h1>
        <Tool icon={ClipboardList} label="Report" isDisabled={!live} onClick={() => setDialog("report")} />
        <Tool icon={Settings} label="Settings" onClick={() => setDialog("settings")} />
      </div>
      <div class="stage-view">
        {live ? (
          <div class="panels">
            {live.panels.map((panel, index) => (
              <figure key={CAPTIONS[index]}>
                <Screen label={CAPTIONS[index] ?? ""} frame={panel} aspect={4 / 3} />
                <figcaption aria-hidden>{CAPTIONS[index]}</figcaption>
              </figure>
            ))}
          </div>
        ) : error ? (
          <Problem message={error} />
        ) : (
          <Loading text="Starting both…" />
        )}
        {isRunning && isPaused && <PausedCover onClick={() => live.setPaused(false)} />}
      </div>
      <div class="stage-note">
        {verdict && <VerdictView verdict={verdict} same="They are the same" different="They differ" />}
        {isRunning && <Tally live={live} />}
        {!verdict && (
          <p class="muted">
            {setup.script ? `${setup.script.name} is playing.` : KEYS.get(subject.id)} Any pixel that differs turns
            pink. {!hasGame && <CopyHint does="compare" />}
          </p>
        )}
      </div>
      <div class="stage-tools">
        <Tool
          icon={isPaused ? Play : Pause}
          label={isPaused ? "Go on" : "Pause"}
          isDisabled={!isRunning}
          onClick={() => live?.setPaused(!isPaused)}
        />
        <Tool icon={RotateCcw} label="Restart" class={verdict && "primary"} onClick={() => onStart(setup)} />
        {setup.script ? (
          <Tool
            icon={FastForward}
            label="Full speed"
            isPressed={atFullSpeed}
            onClick={() => setFullSpeed(!atFullSpeed)}
          />
        ) : (
          <Tool icon={Zap} label="Make them differ" isDisabled={!isRunning} onClick={() => setDialog("poke")} />
        )}
        {stage.tools}
      </div>
      {!verdict && stage.controls}
      {dialog && (
        <Dialog title={TITLES[dialog]} onClose={close}>
          {dialog === "settings" && <SetupForm {...{ setup, subject, hasGame, onStart }} />}
          {dialog === "report" && live && (
            <Report
              {...{ setup, subject, verdict }}
              comparison={live.comparison}
              fields={live.fields}
              outcome={live.outcome.value}
              onFinish={() => live.finish()}
            />
          )}
          {dialog === "poke" && (
            <>
              <p>Would the comparison notice a mistake? Change something in the original alone, and see.</p>
              <button type="button" class="button primary" onClick={() => poke(() => live?.comparison.scribble())}>
                Scribble on its screen
              </button>
              {subject.pokes.map(([label, field, amount]) => (
                <button
                  key={field}
                  type="button"
                  class="button"
                  onClick={() => poke(() => live?.comparison.poke(field, amount))}
                >
                  {label}
                </button>
              ))}
            </>
          )}
        </Dialog>
      )}
    </div>
  );
}

import {
  Circle,
  FolderOpen,
  History,
  LayoutList,
  Pause,
  Play,
  Rewind,
  RotateCcw,
  Settings,
  Square,
} from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useFrameLoop } from "../../engine/hooks";
import { useInputs } from "../../input/useInputs";
import { gameCopy } from "../../storage/library";
import { Dialog } from "../../ui/Dialog";
import { Later } from "../../ui/Later";
import { Loading, Problem } from "../../ui/states";
import { DEMO, GAME } from "./drive";
import type { Emulator } from "./emulator";
import { FileList } from "./FileList";
import { MouseScreen } from "./MouseScreen";
import { ProgramList } from "./ProgramList";
import type { ProgramSettings } from "./programs";
import { SettingsForm } from "./SettingsForm";
import { StateList } from "./StateList";
import { CopyHint, KEYS, PausedCover, useStage } from "./stage";
import { Tool } from "./Tool";
import { useEmulator } from "./useEmulator";

interface Props {
  id: string;
  settings: ProgramSettings;
}

const TITLES = {
  programs: "Programs",
  files: "Files",
  states: "Save states",
  settings: "Settings",
  restart: "Start again?",
  record: "Record a trace",
};
type DialogName = keyof typeof TITLES;

/** A kept program, running on the emulated PC. */
export function PcView(props: Props): JSX.Element {
  const { value: emulator, error } = useEmulator(props.id);
  if (emulator) return <RunningPc {...props} emulator={emulator} />;
  return (
    <div class="page narrow">
      <h1 class="unseen">{props.settings.title}</h1>
      {error ? <Problem message={error} /> : <Loading text="Starting the PC…" />}
    </div>
  );
}

function RunningPc({ id, settings, emulator }: Props & { emulator: Emulator }): JSX.Element {
  const [dialog, setDialog] = useState<DialogName>();
  const [isPaused, isRecording] = [emulator.isPaused.value, emulator.isRecording.value];
  const [exitCode, problem] = [emulator.exitCode.value, emulator.problem.value];
  const hasEnded = exitCode !== undefined;
  const stage = useStage({
    touchControls: id === GAME || id === DEMO ? "pad" : "keyboard",
    id,
    onKey: (source, pressed) => emulator.key(source, pressed),
    onRepeat: (source) => emulator.repeat(source),
  });
  useFrameLoop(dialog ? undefined : emulator, (emulator, elapsed) => emulator.tick(elapsed));
  useInputs(
    !dialog && !hasEnded && !problem,
    (source, pressed, isRepeat) => (isRepeat ? emulator.repeat(source) : emulator.key(source, pressed)),
    { takesTab: true },
  );
  const close = (): void => setDialog(undefined);
  const start: Emulator["start"] = (options) => emulator.start(options).then(close);

  return (
    <div class={`stage original ${stage.classes}`}>
      <div class="stage-title">
        <h1>{settings.title}</h1>
        <Later>
          <Tool icon={LayoutList} label="Programs" onClick={() => setDialog("programs")} />
          <Tool icon={FolderOpen} label="Files" onClick={() => setDialog("files")} />
          <Tool icon={Settings} label="Settings" onClick={() => setDialog("settings")} />
        </Later>
      </div>
      <div class="stage-view">
        <div class="monitor">
          {problem ? (
            <Problem message={problem} />
          ) : (
            <MouseScreen emulator={emulator} label={`The screen of ${settings.title}`} />
          )}
          {isPaused && !hasEnded && <PausedCover onClick={() => emulator.setPaused(false)} />}
        </div>
      </div>
      <div class="stage-note" role="status">
        {hasEnded ? (
          <>
            <p>The program has ended, with exit code {exitCode}.</p>
            <button type="button" class="button primary" onClick={() => start()}>
              <RotateCcw /> Run it again
            </button>
          </>
        ) : (
          <p class="muted">
            {KEYS.get(id)} {id === DEMO && !gameCopy.value && <CopyHint does="run" />}
          </p>
        )}
      </div>
      <div class="stage-tools">
        <Tool
          icon={isPaused ? Play : Pause}
          label={isPaused ? "Go on" : "Pause"}
          isDisabled={hasEnded}
          onClick={() => emulator.setPaused(!isPaused)}
        />
        <Tool
          icon={Rewind}
          label="Rewind"
          isPressed={emulator.isRewinding.value}
          isDisabled={hasEnded || isRecording}
          onHold={(isHeld) => emulator.key("Touch:Rewind", isHeld)}
        />
        <Tool icon={RotateCcw} label="Restart" onClick={() => (hasEnded ? start() : setDialog("restart"))} />
        <Tool icon={History} label="States" onClick={() => setDialog("states")} />
        {isRecording ? (
          <Tool icon={Square} label="Stop" class="recording" onClick={() => emulator.stopRecording()} />
        ) : (
          <Tool icon={Circle} label="Record" onClick={() => setDialog("record")} />
        )}
        {stage.tools}
      </div>
      {stage.controls}
      {dialog && (
        <Dialog title={TITLES[dialog]} onClose={close}>
          {dialog === "programs" && <ProgramList running={id} onOpen={close} />}
          {dialog === "files" && <FileList id={id} settings={settings} />}
          {dialog === "states" && (
            <StateList id={id} emulator={emulator} onLoad={(state) => start({ state })} onOpenedFile={close} />
          )}
          {dialog === "settings" && <SettingsForm id={id} settings={settings} onChanged={() => start()} />}
          {dialog === "record" && (
            <p>
              A trace holds every key and click from the moment that the PC is switched on, so that the run can be
              repeated and checked, here or with <code>godmom replay</code>. Press Stop to download it.
            </p>
          )}
          {(dialog === "record" || dialog === "restart") && (
            <>
              <p>The program starts from the beginning. The files that it has saved are kept.</p>
              <button type="button" class="button primary" onClick={() => start({ records: dialog === "record" })}>
                {dialog === "record" ? "Start again and record" : "Start again"}
              </button>
            </>
          )}
        </Dialog>
      )}
    </div>
  );
}

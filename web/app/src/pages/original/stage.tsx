/** What the pages that run the emulator share: full screen, and the controls on the screen. */

import { Gamepad2, House, Keyboard, Maximize, Minimize, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { openFiles } from "../../files/open";
import { TouchPad } from "../../game/TouchPad";
import { PcKeyboard } from "../../input/PcKeyboard";
import { go } from "../../shell/route";
import { FileButton } from "../../ui/FileButton";
import { DEMO, GAME } from "./drive";
import { Tool } from "./Tool";

type Controls = "keyboard" | "pad" | "none";

/** How the two known games are played. */
export const KEYS = new Map([
  [GAME, "Arrows walk, Z scans and Space zaps."],
  [DEMO, "Steer the firefly with the arrow keys."],
]);

const BUTTONS = new Map<string, [string, string][]>([
  [
    GAME,
    [
      ["z", "Scan"],
      ["Space", "Zap"],
      ["Enter", "Enter"],
    ],
  ],
  [
    DEMO,
    [
      ["Enter", "Enter"],
      ["Space", "Space"],
    ],
  ],
]);
const ANY_BUTTONS: [string, string][] = [
  ["LCtrl", "Ctrl"],
  ["Space", "Space"],
  ["Enter", "Enter"],
];

interface Options {
  /** The id of the program, which decides the buttons of the pad. */
  id: string;
  /** What a touch screen shows at first. */
  touchControls: Controls;
  onKey: (source: string, pressed: boolean) => void;
  onRepeat?: (source: string) => void;
}

interface Stage {
  /** For the element of class `stage`. */
  classes: string;
  /** The buttons that choose the controls and full screen. */
  tools: JSX.Element;
  controls: JSX.Element;
}

/** An iPhone has no full screen for pages. There the stage just covers the rest of the page. */
function useFullScreen(): [boolean, () => void] {
  const [isFull, setFull] = useState(false);
  const leave = (): unknown => document.fullscreenElement && document.exitFullscreen();
  useEffect(() => {
    const life = new AbortController();
    document.addEventListener("fullscreenchange", () => setFull(!!document.fullscreenElement), life);
    return () => {
      life.abort();
      leave();
    };
  }, []);
  const toggle = (): void => {
    setFull(!isFull);
    if (isFull) leave();
    else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
  };
  return [isFull, toggle];
}

export function useStage({ id, touchControls, onKey, onRepeat }: Options): Stage {
  const [shown, setShown] = useState<Controls>(matchMedia("(pointer: coarse)").matches ? touchControls : "none");
  const [isFull, toggleFull] = useFullScreen();
  const toggle = (controls: Controls): void => setShown(shown === controls ? "none" : controls);
  return {
    classes: `with-${shown} ${isFull ? "full" : ""}`,
    tools: (
      <>
        <Tool icon={Keyboard} label="Keys" isPressed={shown === "keyboard"} onClick={() => toggle("keyboard")} />
        <Tool icon={Gamepad2} label="Pad" isPressed={shown === "pad"} onClick={() => toggle("pad")} />
        <Tool icon={isFull ? Minimize : Maximize} label="Full screen" isPressed={isFull} onClick={toggleFull} />
        <Tool icon={House} label="Home" class="home" onClick={() => go("")} />
      </>
    ),
    controls: (
      <div class="stage-controls">
        {shown === "keyboard" && <PcKeyboard onKey={onKey} onRepeat={onRepeat} />}
        {shown === "pad" && <TouchPad onInput={onKey} buttons={BUTTONS.get(id) ?? ANY_BUTTONS} />}
      </div>
    ),
  };
}

export function PausedCover({ onClick }: { onClick: () => unknown }): JSX.Element {
  return (
    <div class="paused-cover">
      <button type="button" class="button primary large" onClick={onClick}>
        <Play /> Paused
      </button>
    </div>
  );
}

/** Says what a copy of the game would add. `does` is what the page would do with it. */
export function CopyHint({ does }: { does: string }): JSX.Element {
  return (
    <>
      <FileButton class="link" onFiles={openFiles}>
        Add your F.Godmom
      </FileButton>{" "}
      to {does} it here.
    </>
  );
}

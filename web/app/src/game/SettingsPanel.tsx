import type { ComponentChildren, JSX } from "preact";
import { volume } from "../sound/speaker";
import { gameCopy, knownExe } from "../storage/library";
import { Choice } from "../ui/Choice";
import { FullScreenButton } from "../ui/FullScreenButton";
import { changeSettings, type Settings, settings } from "./settings";

const SPEEDS: [number, string][] = [
  [0.5, "Slow"],
  [0.75, "Gentle"],
  [1, "Normal"],
  [1.5, "Fast"],
];
const TOUCH: [Settings["touch"], string][] = [
  ["auto", "On a touch screen"],
  ["on", "Always"],
  ["off", "Never"],
];
const ART: [Settings["art"], string][] = [
  ["original", "F.Godmom's"],
  ["own", "Godmom's"],
];

/** `children` are further settings, which come first. */
export function SettingsPanel({ children }: { children?: ComponentChildren }): JSX.Element {
  const { speed, touch, art } = settings.value;
  return (
    <>
      {children}
      <Choice label="Speed" options={SPEEDS} value={speed} onChange={(speed) => changeSettings({ speed })} />
      <label class="field">
        Volume
        <input
          type="range"
          min="0"
          max="1"
          step="0.05"
          value={volume.value}
          onChange={(event) => volume.set(event.currentTarget.valueAsNumber)}
        />
      </label>
      <Choice label="Touch controls" options={TOUCH} value={touch} onChange={(touch) => changeSettings({ touch })} />
      {knownExe(gameCopy.value) && (
        <Choice
          label="Pictures for the next daily, shared level or new set"
          options={ART}
          value={art}
          onChange={(art) => changeSettings({ art })}
        />
      )}
      <div class="row">
        <FullScreenButton />
      </div>
    </>
  );
}

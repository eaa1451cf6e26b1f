import type { JSX } from "preact";
import { useEngine } from "../../engine/hooks";
import type { Bytes } from "../../files/bytes";
import { settings } from "../../game/settings";
import { soundEdits } from "../../game/sounds";
import { gameCopy, knownExe } from "../../storage/library";
import { Loading, Problem } from "../../ui/states";
import { addressed } from "./address";
import { SoundBank } from "./bank";
import { Workspace } from "./Workspace";
import "./sounds.css";
import "./roll.css";

function Loader({ exe }: { exe: Bytes | undefined }): JSX.Element {
  const { value: bank, error } = useEngine("play", (engine) => SoundBank.load(engine, exe), [exe]);
  if (error) return <Problem message={error} />;
  return bank ? <Workspace bank={bank} /> : <Loading />;
}

export default function SoundsPage(): JSX.Element {
  const isLoaded = [gameCopy.isLoaded, soundEdits.isLoaded, settings.isLoaded].every(Boolean);
  // Unless the address names a set, it is the one that the play page would play.
  const isOwn = (addressed().set || settings.value.set) === "own";
  return (
    <div class="page sounds">
      <h1>Sound editor</h1>
      {isLoaded ? <Loader exe={isOwn ? undefined : knownExe(gameCopy.value)} /> : <Loading />}
    </div>
  );
}

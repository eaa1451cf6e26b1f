import type { JSX } from "preact";
import { route } from "../../shell/route";
import { gameCopy } from "../../storage/library";
import { Loading } from "../../ui/states";
import { DEMO, GAME } from "./drive";
import { PcView } from "./PcView";
import { ProgramChooser, ProgramList } from "./ProgramList";
import { programs, settingsOf } from "./programs";
import { ReplayView } from "./ReplayView";
import { REPLAY_PAGE } from "./traces";
import "./stage.css";
import "./original.css";

/** `#/original/ID` runs a kept program, and `#/original` F.Godmom or, without a copy of it, the demo. */
export default function OriginalPage(): JSX.Element {
  const { page, rest } = route.value;
  if (`${page}/${rest}` === REPLAY_PAGE) return <ReplayView />;
  if (!gameCopy.isLoaded || !programs.isLoaded) return <Loading />;
  const id = rest || (gameCopy.value ? GAME : DEMO);
  const settings = id === GAME && !gameCopy.value ? undefined : settingsOf(id);
  if (settings && (settings.path || id === DEMO)) return <PcView key={id} id={id} settings={settings} />;
  return (
    <div class="page narrow original">
      <h1>{settings?.title ?? "This browser does not have that program"}</h1>
      {settings ? <ProgramChooser id={id} /> : <ProgramList />}
    </div>
  );
}

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { gameCopy, knownExe } from "../../storage/library";
import { Loading } from "../../ui/states";
import { CompareView } from "./CompareView";
import { openedScript } from "./open";
import { F_GODMOM, FIREFLY, LIVE, type Setup, scripted } from "./setup";
import "../original/stage.css";
import "./compare.css";

export default function ComparePage(): JSX.Element {
  // Each start has a number of its own, so that nothing of one run is shown with the next.
  const [[setup, number], setRun] = useState<[Setup, number]>([LIVE, 0]);
  const start = (setup: Setup): void => setRun([setup, number + 1]);
  const opened = openedScript.value;
  useEffect(() => {
    if (opened) start(scripted(opened));
    openedScript.value = undefined;
  }, [opened]);
  if (!gameCopy.isLoaded || opened) return <Loading />;
  const hasGame = knownExe(gameCopy.value) !== undefined;
  const subject = hasGame ? (setup.subject ?? F_GODMOM) : FIREFLY;
  return <CompareView key={`${subject.id} ${number}`} {...{ setup, subject, hasGame }} onStart={start} />;
}

import { BookOpen, Cpu } from "lucide-preact";
import type { JSX } from "preact";
import { route } from "../../shell/route";
import { gameCopy, knownExe } from "../../storage/library";
import { Loading } from "../../ui/states";
import { LiveMachine } from "./machine/LiveMachine";
import { Story } from "./story/Story";
import "./inside.css";

/** `#/inside/machine` is the debugger. Any other address is the teardown, at the chapter that it names. */
export default function InsidePage(): JSX.Element {
  if (!gameCopy.isLoaded) return <Loading />;
  const exe = knownExe(gameCopy.value);
  const isMachine = route.value.rest === "machine";
  const nav = (
    <nav class="inside-nav" aria-label="Inside">
      <a class="button" href="#/inside" aria-current={!isMachine && "page"}>
        <BookOpen /> The teardown
      </a>
      <a class="button" href="#/inside/machine" aria-current={isMachine && "page"}>
        <Cpu /> The live machine
      </a>
    </nav>
  );
  return (
    <div class="page inside">
      {isMachine ? <LiveMachine exe={exe} nav={nav} /> : <Story exe={exe} nav={nav} chapter={route.value.rest} />}
    </div>
  );
}

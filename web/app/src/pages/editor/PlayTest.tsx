import { Pencil } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { LevelGame } from "../level/LevelGame";
import { keyName } from "./keys";

export const TEST_KEY = "T";

/** The text form of what is played, and the level to start on. */
export interface TestStart {
  levels: string;
  level: number;
}

/** Plays the level that is being drawn. The key that began the test also ends it. */
export function PlayTest({
  start,
  title,
  onBack,
}: {
  start: TestStart;
  title: string;
  onBack: () => void;
}): JSX.Element {
  useLayoutEffect(() => {
    const life = new AbortController();
    const onKey = (event: KeyboardEvent): void => {
      if (keyName(event) !== TEST_KEY || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      event.stopImmediatePropagation();
      onBack();
    };
    addEventListener("keydown", onKey, { capture: true, signal: life.signal });
    return () => life.abort();
  }, []);
  return (
    <LevelGame title={title} start={start}>
      <button type="button" class="button" aria-keyshortcuts={TEST_KEY} onClick={onBack}>
        <Pencil /> <span>Back to the editor</span> <kbd>{TEST_KEY}</kbd>
      </button>
    </LevelGame>
  );
}

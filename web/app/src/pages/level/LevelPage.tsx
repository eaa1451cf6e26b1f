/** `#/level/CODE`: the level in a link, ready to play. */

import { Pencil, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useEngine } from "../../engine/hooks";
import { go, route } from "../../shell/route";
import { Loading, Problem } from "../../ui/states";
import { lacking } from "../editor/check";
import { addSet } from "../editor/place";
import { LevelGame } from "./LevelGame";
import { readLink } from "./link";

const TITLE = "A shared level";

function SharedLevel({ rest }: { rest: string }): JSX.Element {
  const [isInsisting, setInsisting] = useState(false);
  const { value: shared, error } = useEngine(
    "play",
    async (engine) => {
      const { code, tiles } = await readLink(engine, rest);
      const levels = await engine.readLevelList(new TextEncoder().encode(code));
      return { code, levels, check: await engine.checkLevel(1, tiles) };
    },
    [],
  );
  if (error) {
    return (
      <div class="page narrow">
        <h1>{TITLE}</h1>
        <Problem message={error}>
          <p class="muted">Ask for the link again, and copy all of it.</p>
          <a class="button" href="#/editor">
            <Pencil /> Draw a level of your own
          </a>
        </Problem>
      </div>
    );
  }
  if (!shared) return <Loading />;

  const { code, levels, check } = shared;
  const edit = (): Promise<void> => addSet({ name: "Shared level", levels }).then(() => go("editor"));
  const editButton = (
    <button type="button" class="button" onClick={edit}>
      <Pencil /> <span>Edit a copy</span>
    </button>
  );
  const needs = lacking(check);
  if (!needs || isInsisting) {
    return (
      <LevelGame title={TITLE} start={{ levels: code, level: 1, place: "level" }}>
        {editButton}
      </LevelGame>
    );
  }
  // Too few pennies may be the puzzle itself, since the wand can make more.
  const verdict = check.missing.length > 0 ? "cannot be won" : "can be won only if the wand makes more pennies";
  return (
    <div class="page narrow">
      <h1>{TITLE}</h1>
      <Problem message={`This level ${verdict}: it lacks ${needs}.`}>
        <div class="row">
          {!check.missing.includes("fairy") && (
            <button type="button" class="button primary" onClick={() => setInsisting(true)}>
              <Play /> Play it anyway
            </button>
          )}
          {editButton}
        </div>
      </Problem>
    </div>
  );
}

export default function LevelPage(): JSX.Element {
  const { rest } = route.value;
  return <SharedLevel key={rest} rest={rest} />;
}

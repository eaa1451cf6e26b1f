/** The line that says what is wrong with the level, or what the solver has found. */

import { CircleCheck, CircleHelp, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import type { LevelCheck, LevelSearch } from "../../engine/generated/play/engine";
import { lacking, pennies } from "./check";
import { cursor, isCursorShown } from "./gesture";
import { TilePicture } from "./pictures";
import { levelIndex } from "./place";
import { FULL_BUDGET, type Search } from "./search";
import { HALL, PENNY, TILE_KINDS } from "./tiles";
import { chooseTile, chooseTool } from "./tools";
import { reveal } from "./zoom";

const STEPS_A_SECOND = 9.1;

function Need({ tile, text }: { tile: number; text: string }): JSX.Element {
  const choose = (): void => {
    chooseTool("paint");
    chooseTile(tile);
  };
  return (
    <button type="button" class="button need" aria-label={`Add ${text}`} onClick={choose}>
      <TilePicture tile={tile} />
      {text}
    </button>
  );
}

function Needs({ check }: { check: LevelCheck }): JSX.Element {
  const missing = TILE_KINDS.filter(({ name }) => check.missing.includes(name));
  return (
    <div class="needs">
      <span aria-hidden="true">Needs</span>
      {missing.map(({ tile, name }) => (
        <Need key={tile} tile={tile} text={name} />
      ))}
      {check.missingPennies > 0 && <Need tile={PENNY} text={pennies(check.missingPennies)} />}
    </div>
  );
}

function WrongTiles({ check: { wrongTiles } }: { check: LevelCheck }): JSX.Element | null {
  if (!wrongTiles[0]) return null;
  const [x, y, message] = wrongTiles[0];
  const show = (): void => {
    cursor.value = { x, y };
    isCursorShown.value = true;
    reveal({ x, y });
  };
  return (
    <button type="button" class="button quiet wrong-tiles" onClick={show}>
      <TriangleAlert />
      <span>
        {message}.{wrongTiles.length > 1 && ` ${wrongTiles.length} tiles are marked.`}
      </span>
    </button>
  );
}

function answerOf({ steps, searched, pennies: collected, key }: LevelSearch): string {
  if (steps)
    return `It can be won! The solver took ${steps} steps, about ${Math.ceil(steps / STEPS_A_SECOND)} seconds.`;
  const best = `${pennies(collected)} and ${key ? "the" : "no"} key`;
  return `The solver gave up after ${Math.round(searched / 1e6)} million steps. At best it got ${best}. There may still be a way.`;
}

function SearchStatus({ search }: { search: Search }): JSX.Element | null {
  if (!search.state.value) return null;
  const { budget, searched, result } = search.state.value;
  if (!result) {
    return (
      <>
        <label class="searching">
          Looking for a way…
          <progress max={budget} value={searched} />
        </label>
        <button type="button" class="button" onClick={search.stop}>
          Cancel
        </button>
      </>
    );
  }
  return (
    <>
      <p class={result.steps ? "verdict good" : "verdict"}>
        {result.steps ? <CircleCheck /> : <CircleHelp />}
        {answerOf(result)}
      </p>
      {!result.steps && budget < FULL_BUDGET && (
        <button type="button" class="button" onClick={() => search.start(FULL_BUDGET)}>
          Look longer
        </button>
      )}
    </>
  );
}

function CheckStatus({ check }: { check: LevelCheck }): JSX.Element {
  const needs = lacking(check);
  return (
    <>
      <WrongTiles check={check} />
      {needs && <Needs check={check} />}
      {!needs && check.wrongTiles.length === 0 && (
        <p class="verdict good">
          <CircleCheck />
          {levelIndex.value === HALL
            ? "This is the hall that the warp key leads to. It has a door for each level."
            : "Nothing is missing. Try it with Play!"}
        </p>
      )}
    </>
  );
}

export function Status({ check, search }: { check?: LevelCheck; search: Search }): JSX.Element {
  const needs = check && lacking(check);
  const problems = [needs && `The level needs ${needs}.`, check?.wrongTiles[0]?.[2]].filter(Boolean).join(" ");
  const state = search.state.value;
  const searchText = state && (state.result ? answerOf(state.result) : "The solver has started.");
  return (
    <section class="status" aria-label="How the level is">
      {state ? <SearchStatus search={search} /> : check && <CheckStatus check={check} />}
      <p class="unseen" role="status">
        {searchText ?? (problems || (check && "Nothing is wrong with the level."))}
      </p>
    </section>
  );
}

import { Pencil, Play, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Engine } from "../../engine/client";
import { useEngine } from "../../engine/hooks";
import type { Account } from "../../family/account";
import { type PublishedLevel, request } from "../../family/api";
import { scoresRevision } from "../../family/outbox";
import { useFetched } from "../../family/useFetched";
import { go } from "../../shell/route";
import { gameCopy, knownExe } from "../../storage/library";
import { report } from "../../ui/notices";
import { Loading } from "../../ui/states";
import { loadArt } from "../editor/art";
import { LevelPicture } from "../editor/pictures";
import { addSet } from "../editor/place";
import { Pager } from "./Pager";
import { Scoreboard } from "./Scoreboard";

const LEVELS_IN_A_PAGE = 12;

interface CardProps {
  engine: Engine;
  level: PublishedLevel;
  player: Account;
}

async function editCopy(engine: Engine, { code, title, author }: PublishedLevel): Promise<void> {
  const levels = await engine.readLevelList(new TextEncoder().encode(code));
  await addSet({ name: title, levels: levels.map((level, index) => (index ? level : { ...level, title, author })) });
  go("editor");
}

async function deleteLevel({ id, title }: PublishedLevel, player: Account): Promise<void> {
  if (!confirm(`Delete “${title}” and its scores for everyone? Your own copy in the editor stays.`)) return;
  await request(`levels/${id}`, { method: "DELETE", player: player.id });
  scoresRevision.value++;
}

function Card({ engine, level, player }: CardProps): JSX.Element {
  const [tiles, setTiles] = useState<Uint8Array>();
  useEffect(() => void engine.readShareCode(level.code).then(setTiles, report), [level.code]);
  const page = `family/level/${level.id}`;
  return (
    <li class="card stack family-level">
      <a class="picture" href={`#/${page}`} tabIndex={-1} aria-label="A picture of the level">
        {tiles && <LevelPicture tiles={tiles} />}
      </a>
      <div>
        <h3>{level.title}</h3>
        <p class="muted">
          by <bdi>{level.author}</bdi>
        </p>
      </div>
      <div class="row">
        <a class="button primary" href={`#/${page}`}>
          <Play /> Play
        </a>
        <button type="button" class="button" onClick={() => editCopy(engine, level)}>
          <Pencil /> Edit a copy
        </button>
        {level.author_id === player.id && (
          <button
            type="button"
            class="button quiet icon"
            aria-label="Delete"
            title="Delete"
            onClick={() => deleteLevel(level, player)}
          >
            <Trash2 />
          </button>
        )}
      </div>
      <Scoreboard puzzle={`levels/${level.id}`} page={page} top={3} />
    </li>
  );
}

/** Everyone's levels, newest first, a page at a time. */
export function LevelList({ player }: { player: Account }): JSX.Element {
  const [pages, setPages] = useState<number[]>([]);
  const query = `limit=${LEVELS_IN_A_PAGE + 1}${pages.length > 0 ? `&before=${pages.at(-1)}` : ""}`;
  const { value: levels, error } = useFetched<PublishedLevel[]>(`levels?${query}`, scoresRevision.value);
  const exe = knownExe(gameCopy.value);
  const loaded = useEngine("play", (engine) => loadArt(engine, exe).then(() => ({ engine })), [!exe]);
  const engine = loaded.value?.engine;
  const last = levels?.[LEVELS_IN_A_PAGE] && levels[LEVELS_IN_A_PAGE - 1];
  const problem = error ?? loaded.error;
  return (
    <section class="stack" aria-label="Family Levels">
      <h2>Family Levels</h2>
      <p class="muted">
        {levels?.length === 0 && pages.length === 0 && "There are none yet. "}
        To add one, draw it in <a href="#/editor">the editor</a>, and press Share there.
      </p>
      {problem ? <p class="card">{problem}</p> : !(levels && engine) && <Loading />}
      <ul class="family-levels">
        {engine &&
          levels
            ?.slice(0, LEVELS_IN_A_PAGE)
            .map((level) => <Card key={level.id} engine={engine} level={level} player={player} />)}
      </ul>
      <Pager pages={pages} next={last?.id} labels={["Newer levels", "Older levels"]} onChange={setPages} />
    </section>
  );
}

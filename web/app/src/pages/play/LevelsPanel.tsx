import { Star } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { LevelEntry } from "../../engine/generated/play/engine";
import type { MenuContext } from "../../game/GameMenu";
import { Choice } from "../../ui/Choice";
import { InBatches, inOwnFrame } from "../../ui/Later";
import { toBitmap } from "../../ui/Screen";
import type { LevelSet } from "./sets";

/** A canvas that is handed its picture holds fewer copies of it than a `Screen`, and costs a third as much to show. */
function show(canvas: HTMLCanvasElement | null, picture: ImageBitmap | null): void {
  if (canvas) Object.assign(canvas, { width: picture?.width ?? 1, height: picture?.height ?? 1 });
  canvas?.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
}

/** Shows a picture until `life` aborts. It is then freed in a task of its own, for the reason that `useRelease` gives. */
function showUntil(life: AbortSignal, canvas: HTMLCanvasElement | null, picture: ImageBitmap): void {
  show(canvas, picture);
  life.addEventListener("abort", () => setTimeout(() => show(canvas, null)));
}

function LevelCard({ game, close, level }: MenuContext & { level: LevelEntry }): JSX.Element {
  const card = useRef<HTMLButtonElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  // Fifty pictures at once would hold the page up, so each is drawn when it scrolls into view, and in its own frame.
  useEffect(() => {
    const life = new AbortController();
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      const picture = await toBitmap(await game.play.level_picture(level.number));
      inOwnFrame(() => showUntil(life.signal, canvas.current, picture), life.signal);
    });
    if (card.current) observer.observe(card.current);
    return () => {
      life.abort();
      observer.disconnect();
    };
  }, [game, level]);
  const status = game.view.value?.status;
  const start = (): Promise<void> => game.startLevel({ level: level.number }).then(close);
  return (
    <button ref={card} type="button" class="pick-level" aria-current={status?.level === level.number} onClick={start}>
      <canvas ref={canvas} />
      <span>
        <b>{level.number}</b> {level.title}
        {status?.finished.includes(level.number) && <Star role="img" aria-label="finished" aria-hidden="false" />}
      </span>
    </button>
  );
}

interface Props extends MenuContext {
  sets: LevelSet[];
  chosen: LevelSet;
  onChoose: (id: string) => void;
}

const HALL_OF_DOORS = 51;
const CARDS_A_FRAME = 4;

export function LevelsPanel({ sets, chosen, onChoose, ...context }: Props): JSX.Element {
  const { game, close } = context;
  const options = sets.map(({ id, name }): [string, string] => [id, name]);
  return (
    <>
      {sets.length > 1 && <Choice label="Level set" options={options} value={chosen.id} onChange={onChoose} />}
      <div class="pick-level-grid">
        <InBatches
          size={CARDS_A_FRAME}
          items={game.levels
            .filter(({ number }) => number !== HALL_OF_DOORS)
            .map((level) => <LevelCard key={level.number} level={level} {...context} />)}
        />
      </div>
      <div class="row">
        <button
          type="button"
          class="button"
          onClick={() => game.beginAfresh({ level: undefined }).then((hasBegun) => hasBegun && close())}
        >
          New game, with no stars
        </button>
      </div>
      {sets.length === 1 && (
        <p class="muted">
          For more levels, <a href="#/editor">draw your own</a> or <a href="#/">add your copy of F.Godmom</a>.
        </p>
      )}
    </>
  );
}

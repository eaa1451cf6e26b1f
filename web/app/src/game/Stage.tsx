/** The game's picture, and what is shown over it. */

import { Eye, Play, Rewind } from "lucide-preact";
import type { JSX } from "preact";
import { Screen } from "../ui/Screen";
import type { LiveGame } from "./LiveGame";
import type { ShowMe } from "./useShowMe";

interface Props {
  game: LiveGame;
  showMe: ShowMe;
}

/** In these phases any key goes on, so a tap on the picture does too. */
const WAITS_FOR_ANY_KEY = ["title", "level_opens", "paused", "ending"];

function Overlay({ game, showMe }: Props): JSX.Element | null {
  const view = game.view.value;
  if (showMe.progress !== undefined) {
    return (
      <div class="game-overlay">
        <label class="stack">
          Thinking of a way…
          <progress value={Math.sqrt(showMe.progress)} />
        </label>
        <button type="button" class="button" onClick={showMe.cancel}>
          Cancel
        </button>
      </div>
    );
  }
  if (view?.isRewinding) {
    return (
      <p class="game-badge">
        <Rewind size={18} /> Rewinding
      </p>
    );
  }
  if (view?.status.phase === "exited" && !game.start.isSingle) {
    const level = view.status.won ? game.levels[0]?.number : view.status.level;
    return (
      <div class="game-overlay">
        <button type="button" class="button primary large" onClick={() => game.startLevel({ level })}>
          <Play /> {view.status.won ? "Play again" : "Go on"}
        </button>
        <button type="button" class="button" onClick={() => game.beginAfresh()}>
          New game
        </button>
      </div>
    );
  }
  if (view?.isPaused) {
    return (
      <button type="button" class="game-overlay paused" onClick={() => game.play.set_paused(false)}>
        <span>
          <Play /> Paused
        </span>
      </button>
    );
  }
  return view?.status.showing ? (
    <button type="button" class="game-badge" onClick={() => game.play.stop_showing()}>
      <Eye size={18} /> Watch! Tap or press a key to take over
    </button>
  ) : null;
}

export function Stage({ game, showMe }: Props): JSX.Element {
  const view = game.view.value;
  const goOn = (): void => void (WAITS_FOR_ANY_KEY.includes(view?.status.phase ?? "") && game.tap("Enter"));
  return (
    <div class="game-stage" style={{ "--aspect": view?.cga ? 320 / 200 : 640 / 350 }}>
      <div class="game-picture">
        <div onPointerUp={goOn}>
          <Screen label="The game" frame={game.frame} />
        </div>
        <Overlay game={game} showMe={showMe} />
      </div>
    </div>
  );
}

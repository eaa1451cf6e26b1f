/** The rewrite with all its controls. Every page that plays it uses this. */

import { Eye, Rewind } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useEngine, useFrameLoop } from "../engine/hooks";
import { type InputHandler, useInputs } from "../input/useInputs";
import { Dialog } from "../ui/Dialog";
import { Later } from "../ui/Later";
import { Loading, Problem } from "../ui/states";
import { Answers } from "./Answers";
import { Caption } from "./Caption";
import { COMMON_PARTS, GameMenu, type MenuParts } from "./GameMenu";
import { type GameStart, identityOf, LiveGame } from "./LiveGame";
import { Stage } from "./Stage";
import { settings } from "./settings";
import { Toolbar } from "./Toolbar";
import { DirectionPad, HoldButton } from "./TouchPad";
import { useShowMe } from "./useShowMe";
import "./game.css";

export interface GameResult {
  won: boolean;
  steps: number;
  /** The run as an input script. It is empty if a dialog changed the game, as restoring does. */
  script: string;
  usedRewind: boolean;
  usedShowMe: boolean;
  /** Whether "Show me" played the winning step. */
  finishedByShowMe: boolean;
  usedHint: boolean;
}

interface Props {
  start: GameStart;
  /** Called once, a moment after the game is won, lost or given up. */
  onEnd?: (result: GameResult) => void;
  /** With it there is a button to go back. */
  onExit?: () => void;
  /** The parts of the menu, in place of the common ones. */
  menu?: MenuParts;
  opensMenu?: boolean;
  /** What is shown if the game cannot be started, under the reason. */
  fallback?: JSX.Element;
}

/** In milliseconds: long enough to hear the level's last sound. */
const END_DELAY = 700;

function useEnd(game: LiveGame, onEnd: Props["onEnd"]): void {
  const status = game.view.value?.status;
  useEffect(() => {
    if (!status?.over || !onEnd) return;
    const { won, steps, was_shown: usedShowMe, finished_by_show: finishedByShowMe } = status;
    const script = game.play.script().catch(() => "");
    const { usedRewind, usedHint } = game;
    // Until now the game is still kept, so a result that is missed by leaving the page comes at the next visit.
    const end = async (): Promise<void> => {
      onEnd({ won, steps, script: await script, usedRewind, usedShowMe, finishedByShowMe, usedHint });
      game.forget();
    };
    const timer = setTimeout(end, END_DELAY);
    return () => clearTimeout(timer);
  }, [status?.over]);
}

function TouchControls({ onInput }: { onInput: InputHandler }): JSX.Element {
  return (
    <>
      <DirectionPad onInput={onInput} />
      <div class="thumb-buttons">
        <Later>
          <HoldButton action="Scan" class="thumb" onInput={onInput}>
            Scan
          </HoldButton>
          <HoldButton action="Project" class="thumb" onInput={onInput}>
            Zap
          </HoldButton>
          <HoldButton action="Rewind" class="thumb" label="Rewind" onInput={onInput}>
            <Rewind />
          </HoldButton>
        </Later>
      </div>
    </>
  );
}

function Running({ game, onEnd, onExit, menu = COMMON_PARTS, opensMenu }: Props & { game: LiveGame }): JSX.Element {
  const [dialog, setDialog] = useState<"menu" | "hint" | undefined>(opensMenu ? "menu" : undefined);
  const showMe = useShowMe(game);
  const onInput: InputHandler = (source, pressed) => {
    if (pressed) showMe.cancel();
    if (pressed && source === "PadSouth") document.querySelector<HTMLElement>(".game-overlay .primary")?.click();
    game.input(source, pressed);
  };
  useFrameLoop(game, (game, elapsed) => game.tick(elapsed));
  useInputs(!dialog, onInput);
  useEnd(game, onEnd);
  const open = (name: typeof dialog): void => {
    showMe.cancel();
    game.pause();
    if (name === "hint") game.noteHint();
    setDialog(name);
  };
  const close = (): void => setDialog(undefined);
  const { touch } = settings.value;
  const hasTouch = !game.isWatched && (touch === "auto" ? matchMedia("(any-pointer: coarse)").matches : touch === "on");
  return (
    <div class="game" data-touch={hasTouch} data-phase={game.view.value?.status.phase}>
      <Toolbar
        game={game}
        onMenu={() => open("menu")}
        onHint={() => open("hint")}
        onShowMe={showMe.start}
        onExit={onExit}
      />
      <Stage game={game} showMe={showMe} />
      <Caption game={game} />
      <Answers game={game} />
      {hasTouch && <TouchControls onInput={onInput} />}
      {dialog === "menu" && <GameMenu game={game} parts={menu} close={close} />}
      {dialog === "hint" && (
        <Dialog title="Hint" onClose={close}>
          <p>{game.level?.hint || "This level has no hint."}</p>
          <div class="row">
            <button type="button" class="button primary" onClick={close}>
              I'll try that
            </button>
            <button
              type="button"
              class="button"
              onClick={() => {
                close();
                showMe.start();
              }}
            >
              <Eye /> Show me
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}

export function GameView(props: Props): JSX.Element {
  const start = { isSingle: props.onEnd !== undefined, ...props.start };
  const { value: game, error } = useEngine("play", (engine, life) => LiveGame.open(engine, start, life), [
    identityOf(start),
    start.place,
  ]);
  if (error) {
    return (
      <div class="page narrow">
        <Problem message={`This cannot be played: ${error}`}>{props.fallback}</Problem>
      </div>
    );
  }
  if (!game) return <Loading />;
  // The menu can change what the next game starts from while this one runs.
  game.start = { ...game.start, cga: start.cga, options: start.options };
  return <Running {...props} game={game} />;
}

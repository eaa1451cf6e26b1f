import type { JSX } from "preact";
import type { GameStatus } from "../engine/generated/play/engine";
import type { LiveGame } from "./LiveGame";

/** Each answer's key, and what its button says. */
type Answer = [string, string];

const SLOTS: Answer[] = [...[..."123456789"].map((digit): Answer => [digit, digit]), ["Esc", "Cancel"]];

const ANSWERS: Partial<Record<GameStatus["phase"], Answer[]>> = {
  menu: [
    ["Enter", "Choose"],
    ["Esc", "Close"],
  ],
  page: [
    ["PgUp", "Page back"],
    ["PgDn", "Next page"],
    ["Esc", "Close"],
  ],
  asks_save_slot: SLOTS,
  asks_restore_slot: SLOTS,
  asks_to_quit: [
    ["y", "Yes"],
    ["n", "No"],
  ],
};

/** Buttons for the keys that the game is waiting for, so that its questions can be answered with no keyboard. */
export function Answers({ game }: { game: LiveGame }): JSX.Element | null {
  const status = game.view.value?.status;
  const answers: Answer[] | undefined =
    status?.phase === "playing" && status.warp_key ? [["Warp", "Use the warp key"]] : status && ANSWERS[status.phase];
  // The original's boss screen is a DOS prompt, which is left by typing `fg`.
  const leaveBoss = (): void => {
    for (const key of game.exe ? ["Enter", "f", "g", "Enter"] : ["Esc"]) game.tap(key);
  };
  if (!answers && status?.phase !== "boss") return null;
  return (
    <div class="game-answers" data-phase={status?.phase}>
      {answers?.map(([key, label]) => (
        <button key={key} type="button" class="button" onClick={() => game.tap(key)}>
          {label}
        </button>
      )) ?? (
        <button type="button" class="button" onClick={leaveBoss}>
          Back to the game
        </button>
      )}
    </div>
  );
}

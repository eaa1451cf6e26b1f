import { ArrowLeft, Eye, Lightbulb, Menu, Pause, Play, RotateCcw } from "lucide-preact";
import type { JSX } from "preact";
import { FullScreenButton } from "../ui/FullScreenButton";
import { Later } from "../ui/Later";
import type { LiveGame } from "./LiveGame";

interface Props {
  game: LiveGame;
  onMenu: () => void;
  onHint: () => void;
  onShowMe: () => void;
  onExit?: () => void;
}

export function Toolbar({ game, onMenu, onHint, onShowMe, onExit }: Props): JSX.Element {
  const view = game.view.value;
  const isInLevel = !game.isWatched && ["level_opens", "playing", "paused"].includes(view?.status.phase ?? "");
  const button = (Icon: typeof Play, label: string, onClick: () => void, isEnabled = true): JSX.Element => (
    <button type="button" class="button tool" disabled={!isEnabled} onClick={onClick}>
      <Icon /> <span>{label}</span>
    </button>
  );
  return (
    <div class="game-toolbar">
      <Later>
        {onExit && button(ArrowLeft, "Back", onExit)}
        {button(Menu, "Menu", onMenu)}
        {view?.isPaused
          ? button(Play, "Go on", () => game.play.set_paused(false))
          : button(Pause, "Pause", () => game.play.set_paused(true))}
        {button(RotateCcw, "Restart", () => game.tap("Restart"), isInLevel)}
        {button(Lightbulb, "Hint", onHint, isInLevel)}
        {button(Eye, "Show me", onShowMe, isInLevel)}
        <FullScreenButton class="tool roomy" />
      </Later>
    </div>
  );
}

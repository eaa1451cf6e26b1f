import { Maximize } from "lucide-preact";
import type { JSX } from "preact";

/** The whole page goes full screen, so that its dialogs and messages still show. An iPhone cannot, and gets no button. */
export function FullScreenButton({ class: extra = "" }: { class?: string }): JSX.Element | null {
  const toggle = (): Promise<void> =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  return document.fullscreenEnabled ? (
    <button type="button" class={`button ${extra}`} onClick={toggle}>
      <Maximize /> <span>Full screen</span>
    </button>
  ) : null;
}

/** The keyboard and gamepads, by the names that the engine's key map uses. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { watchGamepads } from "./gamepad";

/** `source` is a `KeyboardEvent.code`, a gamepad's button, or `Touch:` and an action. */
export type InputHandler = (source: string, pressed: boolean, isRepeat: boolean) => void;

interface Options {
  /** Whether Tab, F5, F11 and F12 are input, as a DOS program needs. Shift+Tab always moves the focus, so it is never trapped. */
  takesTab?: boolean;
}

/** With Ctrl held, these stay the browser's: reloading, the address bar and zooming. */
const BROWSER_SHORTCUTS = ["KeyR", "KeyL", "Minus", "Equal", "Digit0"];

function isForThePage(event: KeyboardEvent, { takesTab }: Options): boolean {
  const isIn = (selector: string): boolean => event.target instanceof Element && !!event.target.closest(selector);
  return (
    event.metaKey ||
    (event.ctrlKey && BROWSER_SHORTCUTS.includes(event.code)) ||
    (event.code === "Tab" && (!takesTab || event.shiftKey || isIn("a, button, summary"))) ||
    (["F5", "F11", "F12"].includes(event.code) && !event.shiftKey && !takesTab) ||
    isIn("input, textarea, select, dialog") ||
    (["Space", "Enter"].includes(event.code) && isIn("a, button, summary"))
  );
}

/** A button that was clicked would keep the focus, and Space would then press it again instead of reaching the game. */
function dropFocus(): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && focused.matches(":is(a, button, summary):not(dialog *)")) focused.blur();
}

/** While `enabled`, passes on presses and releases. Whatever is held is released when the focus goes or it is disabled. */
export function useInputs(enabled: boolean, onInput: InputHandler, options: Options = {}): void {
  const latest = useRef({ onInput, options });
  latest.current = { onInput, options };
  useLayoutEffect(() => {
    if (!enabled) return;
    const life = new AbortController();
    const held = new Set<string>();
    const change = (source: string, pressed: boolean, isRepeat = false): void => {
      if (pressed) held.add(source);
      if (pressed || held.delete(source)) latest.current.onInput(source, pressed, isRepeat);
    };
    const releaseAll = (): void => {
      for (const source of held) change(source, false);
    };
    const onKey = (event: KeyboardEvent): void => {
      const pressed = event.type === "keydown";
      // A repeat of a key that went down elsewhere, such as the one that opened this page, is not a press.
      const isOurs = pressed && !event.repeat ? !isForThePage(event, latest.current.options) : held.has(event.code);
      // On a Mac, keys that come up while Command is held raise no event.
      if (event.key === "Meta") releaseAll();
      if (!isOurs || !event.code) return;
      event.preventDefault();
      change(event.code, pressed, event.repeat);
    };
    addEventListener("keydown", onKey, life);
    addEventListener("keyup", onKey, life);
    addEventListener("blur", releaseAll, life);
    addEventListener("click", (event) => event.detail > 0 && dropFocus(), life);
    watchGamepads(change, life.signal);
    dropFocus();
    return () => {
      life.abort();
      releaseAll();
    };
  }, [enabled]);
}

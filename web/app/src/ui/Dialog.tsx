import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { watchGamepads } from "../input/gamepad";
import { Later } from "./Later";

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** A gamepad moves the focus with its pad or stick, presses with A and closes with B. */
function steer(dialog: HTMLDialogElement, source: string): void {
  if (dialog.querySelector("[data-takes-gamepad=true]")) return;
  const controls = [...dialog.querySelectorAll<HTMLElement>("a, button:enabled, input:enabled, summary")];
  const at = controls.indexOf(document.activeElement as HTMLElement);
  const move = /(Left|Up)$/.test(source) ? -1 : /(Right|Down)$/.test(source) ? 1 : 0;
  if (move !== 0) controls.at((at + move) % controls.length)?.focus({ focusVisible: true } as FocusOptions);
  // The focus starts on the button that closes the dialog, where A would be of no use.
  if (source === "PadSouth") (at > 0 ? controls[at] : dialog.querySelector<HTMLElement>(".primary"))?.click();
  if (source === "PadEast") dialog.close();
}

/** A modal dialog, which is open for as long as it is rendered. Opening restyles the whole page, so its contents wait. */
export function Dialog({ title, wide, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const life = new AbortController();
    dialog.current?.showModal();
    watchGamepads((source, pressed) => pressed && dialog.current && steer(dialog.current, source), life.signal);
    return () => life.abort();
  }, []);
  // The browser sends `close` only with the next frame, and a key pressed before then would reach neither dialog nor page.
  const isClosed = useRef(false);
  const close = (): void => {
    if (isClosed.current) return;
    isClosed.current = true;
    dialog.current?.close();
    onClose();
  };
  return (
    <dialog ref={dialog} class={wide ? "dialog wide" : "dialog"} aria-labelledby={id} onClose={close}>
      <div class="dialog-title">
        <h2 id={id}>{title}</h2>
        <button type="button" class="button quiet icon" aria-label="Close" onClick={close}>
          <X />
        </button>
      </div>
      <div class="stack">
        <Later>{children}</Later>
      </div>
    </dialog>
  );
}

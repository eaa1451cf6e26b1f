/** The keys that work while the piano roll has the focus. */

import type { Editor } from "./editor";
import { startsOf } from "./notes";

/** For the help. */
export const KEYS: [keys: string[], does: string][] = [
  [["←", "→"], "Choose a note"],
  [["↑", "↓"], "Higher, lower"],
  [["Page Up", "Page Down"], "An octave higher, lower"],
  [["Shift ←", "Shift →"], "Shorter, longer"],
  [["Alt ←", "Alt →"], "Earlier, later"],
  [["Enter", "Delete"], "Add a note, remove it"],
  [["R"], "Make it a rest, or a note again"],
  [["Space", "Shift Space"], "Play it all, or from this note"],
  [["Ctrl Z", "Ctrl Y"], "Undo, redo"],
];

function actionOf(
  editor: Editor,
  { key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent,
): (() => void) | undefined {
  const hasModifier = altKey || ctrlKey || metaKey;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const step = key === "ArrowLeft" ? -1 : 1;
    if (hasModifier) return () => editor.move(step);
    return shiftKey ? () => editor.lengthen(step) : () => editor.select(editor.selected + step);
  }
  if (hasModifier) return undefined;
  const actions: Record<string, () => void> = {
    arrowup: () => editor.nudge(1),
    arrowdown: () => editor.nudge(-1),
    pageup: () => editor.transpose(12),
    pagedown: () => editor.transpose(-12),
    home: () => editor.select(0),
    end: () => editor.select(Infinity),
    enter: () => editor.add(),
    insert: () => editor.add(),
    delete: () => editor.remove(),
    backspace: () => editor.remove(),
    r: () => editor.toggleRest(),
    " ": () => editor.playOrStop(shiftKey ? startsOf(editor.notes, editor.sound.isTune)[editor.selected] : 0),
  };
  return actions[key.toLowerCase()];
}

export function handleKey(editor: Editor, event: KeyboardEvent): void {
  const action = actionOf(editor, event);
  if (!action) return;
  event.preventDefault();
  if (editor.isDragging || (event.repeat && event.key === " ")) return;
  editor.continues = event.repeat;
  action();
  editor.continues = false;
}

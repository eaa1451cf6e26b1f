/** The editor's keys. They work wherever the focus is, except in a dialog. */

import { GAP } from "../../storage/levelSets";
import { announce } from "./announce";
import { cancel, cursor, describeCell, gesture, isCursorShown, moveTo, press, release } from "./gesture";
import { type Cell, COLUMNS, contains, filledWith, nearestInLevel, WHOLE_LEVEL, withPlaced } from "./grid";
import { canRedo, canUndo, changeLevel, redo, undo } from "./history";
import { currentLevel, levelIndex, stepLevel } from "./place";
import { copySelection, deleteSelection, paste, select, selection } from "./selection";
import { TILE_KINDS } from "./tiles";
import { chooseTile, chooseTool, chosenTool, hasTwoEnds, TOOL_NAMES, TOOLS } from "./tools";
import { reveal, ZOOM_STEP, zoomBy } from "./zoom";

const STEPS: Record<string, Cell> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  Home: { x: -COLUMNS, y: 0 },
  End: { x: COLUMNS, y: 0 },
};

/** A letter in upper case, or a digit. Some layouts need Shift for their digits, and some have no Latin letters. */
export function keyName({ key, code }: KeyboardEvent): string {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  const isOtherScript = /^Key.$/.test(code) && /^\p{L}$/u.test(key);
  return isOtherScript || /^Digit.$/.test(code) ? code.slice(-1) : key;
}

export function undoStep(): void {
  if (gesture.peek()) {
    cancel();
    return;
  }
  announce(canUndo.peek() ? "Undone." : "There is nothing to undo.");
  select(undefined);
  undo();
}

export function redoStep(): void {
  announce(canRedo.peek() ? "Redone." : "There is nothing to redo.");
  select(undefined);
  redo();
}

function deleteAtCursor(): void {
  if (selection.peek()) {
    deleteSelection();
    return;
  }
  changeLevel({ tiles: withPlaced(currentLevel.peek().tiles, filledWith(GAP, [cursor.peek()])) });
  announce(describeCell(cursor.peek()));
}

function turnLevel(by: number): void {
  stepLevel(by);
  announce(`Level ${levelIndex.peek() + 1}. ${currentLevel.peek().title}`);
}

const WITH_CONTROL: Record<string, (event: KeyboardEvent) => void> = {
  Z: ({ shiftKey }) => (shiftKey ? redoStep() : undoStep()),
  Y: redoStep,
  C: copySelection,
  X: () => {
    copySelection();
    deleteSelection();
  },
  V: () => {
    const area = selection.peek();
    paste(area && contains(area, cursor.peek()) ? area : cursor.peek());
  },
  A: () => {
    chooseTool("select");
    select(WHOLE_LEVEL);
    announce("The whole level is selected.");
  },
};

const PLAIN: Record<string, () => void> = {
  ...Object.fromEntries(TOOL_NAMES.map((tool) => [TOOLS[tool].key, () => chooseTool(tool)])),
  ...Object.fromEntries(TILE_KINDS.map(({ key, tile }) => [key, () => chooseTile(tile)])),
  Delete: deleteAtCursor,
  Backspace: deleteAtCursor,
  PageUp: () => turnLevel(-1),
  PageDown: () => turnLevel(1),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  Escape: () => {
    if (!gesture.peek()) select(undefined);
    cancel();
    announce("Cancelled.");
  },
};

/** Listens to the keyboard until `signal` aborts. `pageKeys` are further keys, by their `keyName`. */
export function followKeys(board: HTMLElement, pageKeys: Record<string, () => void>, signal: AbortSignal): void {
  /** The key that began the gesture, for as long as it is held. */
  let held: string | undefined;

  const begin = (key: string): void => {
    held = key;
    press(cursor.peek());
    if (!hasTwoEnds(chosenTool.peek())) return;
    announce(`${gesture.peek()?.lifted ? "Picked up" : "Started"}. Move with the arrows, then press Space.`);
  };

  const step = (by: Cell, isDragging: boolean): void => {
    board.focus();
    if (isDragging && !gesture.peek()) begin("Shift");
    moveTo(nearestInLevel({ x: cursor.peek().x + by.x, y: cursor.peek().y + by.y }));
    reveal(cursor.peek());
    announce(describeCell(cursor.peek()));
  };

  const actionOf = (event: KeyboardEvent): (() => void) | undefined => {
    const key = keyName(event);
    const [by, withControl] = [STEPS[key], WITH_CONTROL[key]];
    if (event.ctrlKey || event.metaKey) return withControl && (() => withControl(event));
    if (by) return () => step(by, event.shiftKey);
    if (key === " " || key === "Enter") {
      if (event.target !== board && event.target !== document.body) return undefined;
      return () => event.repeat || (gesture.peek() ? release() : begin(event.key));
    }
    const pageKey = pageKeys[key];
    return pageKey ? () => event.repeat || pageKey() : PLAIN[key];
  };

  const onDown = (event: KeyboardEvent): void => {
    const action = event.altKey || document.querySelector("dialog[open]") ? undefined : actionOf(event);
    if (!action) return;
    event.preventDefault();
    isCursorShown.value = true;
    action();
  };

  const onUp = ({ key }: KeyboardEvent): void => {
    const made = gesture.peek();
    if (key !== held) return;
    held = undefined;
    // A line or a rectangle that has not left its first cell waits for the second press.
    if (made && (!hasTwoEnds(made.tool) || made.path.length > 1)) release();
  };

  addEventListener("keydown", onDown, { signal });
  addEventListener("keyup", onUp, { signal });
  board.addEventListener("blur", release, { signal });
}

/** The layouts of the on-screen keyboard. Keys are named as `KeyboardEvent.code` names them. */

export interface PcKey {
  code: string;
  /** What is printed on it, and what is printed while Shift is held. */
  cap: string;
  shifted: string;
  /** What a screen reader calls it, if that is not its cap. */
  name?: string;
  /** In widths of a letter key. */
  width: number;
}

/** The key that turns a narrow keyboard to its other page. The program never sees it. */
export const PAGE_KEY = "Fn";

/** A key that Shift changes has both of its characters. */
const SIGNS: Record<string, string> = {
  Backquote: "`~",
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Backslash: "\\|",
  Semicolon: ";:",
  Quote: "'\"",
  Comma: ",<",
  Period: ".>",
  Slash: "/?",
  ...Object.fromEntries([...")!@#$%^&*("].map((sign, digit) => [`Digit${digit}`, `${digit}${sign}`])),
};

/** The cap, and the spoken name if that differs. */
const WORDS: Record<string, [string, string?]> = {
  Escape: ["Esc"],
  Backspace: ["⌫", "Backspace"],
  ShiftLeft: ["Shift"],
  ShiftRight: ["Shift", "Right Shift"],
  ControlLeft: ["Ctrl"],
  AltLeft: ["Alt"],
  CapsLock: ["Caps"],
  NumLock: ["Num"],
  ScrollLock: ["Scrl"],
  Insert: ["Ins"],
  Delete: ["Del"],
  PageUp: ["PgUp"],
  PageDown: ["PgDn"],
  ArrowLeft: ["←", "Left"],
  ArrowRight: ["→", "Right"],
  ArrowUp: ["↑", "Up"],
  ArrowDown: ["↓", "Down"],
  Numpad5: ["[5]", "Keypad [5]"],
  NumpadMultiply: ["[*]", "Keypad [*]"],
  NumpadAdd: ["[+]", "Keypad [+]"],
  NumpadSubtract: ["[-]", "Keypad [-]"],
};

/** Reads `Space:3`, or a short name such as `Q` or `7`. */
function keyOf(text: string): PcKey {
  const [short = "", size = "1"] = text.split(":");
  const width = Number(size);
  if (/^[A-Z]$/.test(short)) return { code: `Key${short}`, cap: short.toLowerCase(), shifted: short, width };
  const code = /^\d$/.test(short) ? `Digit${short}` : short;
  const [cap, name] = WORDS[code] ?? [SIGNS[code]?.[0] ?? code];
  return { code, cap, shifted: SIGNS[code]?.[1] ?? cap, name, width };
}

function layout(...rows: string[]): PcKey[][] {
  return rows.map((row) => row.split(" ").map(keyOf));
}

const FUNCTION_KEYS = "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10";
const NARROW_BOTTOM = `${PAGE_KEY} Escape ControlLeft AltLeft Space:3 ArrowLeft ArrowDown ArrowRight`;

/** All 83 keys of the PC. */
export const WIDE = layout(
  `Escape ${FUNCTION_KEYS} NumLock ScrollLock NumpadMultiply NumpadSubtract NumpadAdd`,
  "Backquote 1 2 3 4 5 6 7 8 9 0 Minus Equal Backspace:2 Home",
  "Tab:1.5 Q W E R T Y U I O P BracketLeft BracketRight Backslash:1.5 PageUp",
  "CapsLock:1.75 A S D F G H J K L Semicolon Quote Enter:2.25 PageDown",
  "ShiftLeft:2.25 Z X C V B N M Comma Period Slash ShiftRight:1.75 ArrowUp End",
  "ControlLeft:1.5 AltLeft:1.5 Space:7 Numpad5 Insert Delete ArrowLeft ArrowDown ArrowRight",
);

/** The same keys on two pages, for a phone. */
export const NARROW_LETTERS = layout(
  "1 2 3 4 5 6 7 8 9 0",
  "Q W E R T Y U I O P",
  "A S D F G H J K L Enter",
  "ShiftLeft Z X C V B N M ArrowUp Backspace",
  NARROW_BOTTOM,
);

export const NARROW_OTHERS = layout(
  FUNCTION_KEYS,
  "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period",
  "Tab CapsLock NumLock ScrollLock Slash NumpadMultiply NumpadSubtract NumpadAdd Numpad5 Enter",
  "ShiftLeft Insert Delete Home End PageUp PageDown ShiftRight ArrowUp Backspace",
  NARROW_BOTTOM,
);

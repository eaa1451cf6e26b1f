import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { NARROW_LETTERS, NARROW_OTHERS, PAGE_KEY, type PcKey, WIDE } from "./pcKeys";
import "./keyboard.css";

interface Props {
  /** `code` is as in `KeyboardEvent.code`. Every press is followed by its release, even if the keyboard is removed. */
  onKey: (code: string, pressed: boolean) => void;
  /** Called again and again while the last key stays down, as a real keyboard repeats it. */
  onRepeat?: (code: string) => void;
}

const MODIFIERS = ["ShiftLeft", "ShiftRight", "ControlLeft", "AltLeft"];
/** In milliseconds. A key that is down for longer is being held, and not tapped. The PC's keyboard then repeats it. */
const HOLD = 500;
const REPEAT = 100;

interface Finger {
  code: string;
  since: number;
  /** Whether the key stays down after a short tap. */
  sticks: boolean;
}

/**
 * A PC's keyboard on the screen, for any number of fingers. A tapped Shift, Ctrl or Alt stays down until the next key
 * is released, or until it is tapped again. One that is held works as on a real keyboard.
 */
export function PcKeyboard(props: Props): JSX.Element {
  const latest = useRef(props);
  latest.current = props;
  const [fingers] = useState(() => new Map<number, Finger>());
  const [stuck] = useState(() => new Set<string>());
  const reported = useRef(new Set<string>());
  const repeater = useRef<number>(undefined);
  const [down, setDown] = useState(reported.current);
  const [showsOthers, setShowsOthers] = useState(false);

  const report = (): void => {
    const [before, now] = [reported.current, new Set([...stuck, ...[...fingers.values()].map(({ code }) => code)])];
    reported.current = now;
    for (const code of [...before].reverse()) if (!now.has(code)) latest.current.onKey(code, false);
    for (const code of now) if (!before.has(code)) latest.current.onKey(code, true);
    setDown(now);
  };
  const repeat = (code: string, delay: number): void => {
    clearTimeout(repeater.current);
    repeater.current = window.setTimeout(() => {
      if (!reported.current.has(code)) return;
      latest.current.onRepeat?.(code);
      repeat(code, REPEAT);
    }, delay);
  };
  const press = (id: number, code: string, since: number): void => {
    const isModifier = MODIFIERS.includes(code);
    if (!isModifier) {
      for (const finger of fingers.values()) finger.sticks = false;
      repeat(code, HOLD);
    }
    const isAlone = [...fingers.values()].every((finger) => MODIFIERS.includes(finger.code));
    fingers.set(id, { code, since, sticks: isModifier && !stuck.delete(code) && isAlone });
    report();
  };
  const lift = (id: number, time: number): void => {
    const finger = fingers.get(id);
    if (!finger) return;
    fingers.delete(id);
    if (!MODIFIERS.includes(finger.code)) stuck.clear();
    else if (finger.sticks && time - finger.since < HOLD) stuck.add(finger.code);
    report();
  };
  useEffect(() => {
    const life = new AbortController();
    const releaseAll = (): void => {
      fingers.clear();
      stuck.clear();
      report();
    };
    // These listen to the window, since a key may be gone from the page by the time that its finger is lifted.
    addEventListener("pointerup", (event) => lift(event.pointerId, event.timeStamp), life);
    addEventListener("pointercancel", (event) => lift(event.pointerId, Number.POSITIVE_INFINITY), life);
    addEventListener("blur", releaseAll, life);
    return () => {
      life.abort();
      releaseAll();
    };
  }, []);

  const isShifted = down.has("ShiftLeft") || down.has("ShiftRight");
  const button = ({ code, cap, shifted, name, width }: PcKey): JSX.Element => {
    const turnsPage = code === PAGE_KEY;
    const isDown = turnsPage ? showsOthers : down.has(code);
    return (
      <button
        key={code}
        type="button"
        tabIndex={-1}
        style={{ flexGrow: width }}
        data-code={code}
        data-down={isDown}
        data-word={cap.length > 2}
        aria-label={name}
        aria-pressed={turnsPage || MODIFIERS.includes(code) ? isDown : undefined}
        onPointerDown={(event) => {
          event.preventDefault();
          if (!turnsPage) press(event.pointerId, code, event.timeStamp);
        }}
        onMouseDown={(event) => event.preventDefault()}
        onContextMenu={(event) => event.preventDefault()}
        onClick={(event) => {
          if (turnsPage) setShowsOthers(!showsOthers);
          // A screen reader clicks without a pointer.
          else if (event.detail === 0) {
            press(-1, code, 0);
            lift(-1, 0);
          }
        }}
      >
        {isShifted ? shifted : cap}
      </button>
    );
  };
  const rows = (layout: PcKey[][]): JSX.Element[] =>
    layout.map((row) => <div key={row[0]?.code}>{row.map(button)}</div>);
  return (
    <fieldset class="pc-keyboard" aria-label="PC keyboard">
      <div class="wide-keys">{rows(WIDE)}</div>
      <div class="narrow-keys">{rows(showsOthers ? NARROW_OTHERS : NARROW_LETTERS)}</div>
    </fieldset>
  );
}

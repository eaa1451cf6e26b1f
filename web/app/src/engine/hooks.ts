import { type Inputs, useEffect, useRef, useState } from "preact/hooks";
import { inOwnFrame } from "../ui/Later";
import { messageOf, report } from "../ui/notices";
import { type Engine, type Part, withEngineUntil } from "./client";

/** Neither is set while the work goes on. */
export interface Loaded<T> {
  value?: T;
  error?: string;
}

/**
 * Gives what `start` makes with a new engine. The engine lives until the component goes or `inputs` change,
 * and `life` aborts then.
 */
export function useEngine<P extends Part, T>(
  part: P,
  start: (engine: Engine<P>, life: AbortSignal) => Promise<T>,
  inputs: Inputs,
): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    const life = new AbortController();
    withEngineUntil(part, life.signal, (engine) => start(engine, life.signal)).then(
      (value) => inOwnFrame(() => setLoaded({ value }), life.signal),
      (cause: unknown) => life.signal.aborted || setLoaded({ error: messageOf(cause) }),
    );
    return () => {
      life.abort();
      setLoaded({});
    };
  }, inputs);
  return loaded;
}

/** A device that falls further behind than this many milliseconds slows the game down, and does not rush to catch up. */
const MAX_LAG = 100;

/**
 * Calls `tick` with the milliseconds that have passed, once for each frame of the display but never while the last call
 * is unfinished. It runs for as long as there is a `subject` and the tab shows. An error is reported and ends the loop.
 */
export function useFrameLoop<T>(subject: T | undefined, tick: (subject: T, elapsed: number) => Promise<void>): void {
  const latest = useRef(tick);
  latest.current = tick;
  useEffect(() => {
    if (subject === undefined) return;
    let running = true;
    const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);
    const loop = async (): Promise<void> => {
      for (let before = await nextFrame(), now = before; running; before = now, now = await nextFrame()) {
        await latest.current(subject, Math.min(now - before, MAX_LAG));
      }
    };
    loop().catch(report);
    return () => {
      running = false;
    };
  }, [subject]);
}

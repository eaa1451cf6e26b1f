import { useEffect, useState } from "preact/hooks";
import { withEngineUntil } from "../../engine/client";
import type { Loaded } from "../../engine/hooks";
import { inOwnFrame } from "../../ui/Later";
import { messageOf, report } from "../../ui/notices";
import { Emulator } from "./emulator";
import { openedState } from "./states";

/** Runs a kept program. Unlike `useEngine`, it lets the run keep its open files and its trace before the engine ends. */
export function useEmulator(id: string): Loaded<Emulator> {
  const [loaded, setLoaded] = useState<Loaded<Emulator>>({});
  useEffect(() => {
    const life = new AbortController();
    const started = withEngineUntil("emulator", life.signal, async (engine) => {
      const emulator = new Emulator(engine, id);
      await emulator.start();
      return emulator;
    });
    started.then(
      (value) => inOwnFrame(() => setLoaded({ value }), life.signal),
      (cause: unknown) => setLoaded({ error: messageOf(cause) }),
    );
    return () => {
      started
        .then((emulator) => emulator.close().catch(report))
        .catch(() => {})
        .finally(() => life.abort());
    };
  }, [id]);

  const [emulator, opened] = [loaded.value, openedState.value];
  useEffect(() => {
    if (!emulator || opened?.id !== id) return;
    openedState.value = undefined;
    emulator.start({ state: opened.state });
  }, [emulator, opened]);

  useEffect(() => {
    const life = new AbortController();
    addEventListener("beforeunload", (event) => emulator?.isRecording.peek() && event.preventDefault(), life);
    document.addEventListener("visibilitychange", () => document.hidden && emulator?.setPaused(true), life);
    return () => life.abort();
  }, [emulator]);
  return loaded;
}

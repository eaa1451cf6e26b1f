/** Asks the solver about the current level, in an engine of its own. */

import { type ReadonlySignal, useSignal } from "@preact/signals";
import { proxy } from "comlink";
import { useLayoutEffect, useRef } from "preact/hooks";
import { withEngine } from "../../engine/client";
import type { LevelSearch } from "../../engine/generated/play/engine";
import { report } from "../../ui/notices";
import { SEED } from "../level/LevelGame";
import { currentLevel, tilesKey } from "./place";

/** In steps of search. The first is enough for most levels, and the second is what `godmom solve` allows. */
export const QUICK_BUDGET = 3_000_000;
export const FULL_BUDGET = 30_000_000;

export interface SearchState {
  budget: number;
  searched: number;
  /** Once it is over. */
  result?: LevelSearch;
}

export interface Search {
  state: ReadonlySignal<SearchState | undefined>;
  start: (budget: number) => void;
  stop: () => void;
}

/** A search is stopped, and its answer forgotten, as soon as the level's tiles change. */
export function useSearch(): Search {
  const state = useSignal<SearchState | undefined>(undefined);
  const running = useRef<AbortController | undefined>(undefined);
  const stop = (): void => {
    running.current?.abort();
    state.value = undefined;
  };
  useLayoutEffect(() => stop, [tilesKey.value]);

  const start = async (budget: number): Promise<void> => {
    stop();
    running.current = new AbortController();
    const { signal } = running.current;
    const { tiles } = currentLevel.peek();
    const showProgress = (searched: number): void => {
      if (!signal.aborted && !state.peek()?.result) state.value = { budget, searched };
    };
    showProgress(0);
    try {
      const result = await withEngine(
        "play",
        (engine) => engine.searchLevel(tiles, SEED, budget, proxy(showProgress)),
        signal,
      );
      state.value = { budget, searched: result.searched, result };
    } catch (cause) {
      if (!signal.aborted) stop();
      report(cause);
    }
  };
  return { state, start, stop };
}

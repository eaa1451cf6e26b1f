import { proxy } from "comlink";
import { useEffect, useRef, useState } from "preact/hooks";
import { withEngine } from "../engine/client";
import { messageOf, notify } from "../ui/notices";
import type { LiveGame } from "./LiveGame";

export interface ShowMe {
  /** The share of the search that is done, while there is one. */
  progress: number | undefined;
  start: () => Promise<void>;
  cancel: () => void;
}

/** Asks the solver, in an engine of its own, for a way from where the fairy stands, and has the game play it. */
export function useShowMe(game: LiveGame): ShowMe {
  const [progress, setProgress] = useState<number>();
  const search = useRef<AbortController | undefined>(undefined);
  const cancel = (): void => {
    search.current?.abort();
    setProgress(undefined);
  };
  useEffect(() => cancel, [game]);
  const start = async (): Promise<void> => {
    cancel();
    search.current = new AbortController();
    const { signal } = search.current;
    const report = (share: number): void => void (signal.aborted || setProgress(share));
    try {
      report(0);
      const position = await game.play.position();
      await game.play.show(await withEngine("play", (engine) => engine.find_way(position, proxy(report)), signal));
    } catch (cause) {
      if (!signal.aborted)
        notify(`I cannot show you: ${messageOf(cause)}. Try rewinding, or starting the level again.`);
    }
    if (!signal.aborted) cancel();
  };
  return { progress, start, cancel };
}

import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

let queue: Promise<unknown> = Promise.resolve();

/** How many parts of the page are still to be added. */
export const partsWaiting = signal(0);

/** Adds its children in a frame of the display that no other `Later` uses, so that a slow phone is never busy for long. */
export function Later({ children }: { children: ComponentChildren }): JSX.Element {
  const [isShown, setShown] = useState(false);
  useLayoutEffect(() => {
    partsWaiting.value++;
    queue = queue.then(async () => {
      await new Promise((afterPaint) => requestAnimationFrame(() => setTimeout(afterPaint)));
      setShown(true);
      setTimeout(() => partsWaiting.value--);
    });
  }, []);
  return <>{isShown && children}</>;
}

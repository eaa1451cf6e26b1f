/** Spreads the building of a page over frames of the display, so that a slow phone is never busy for long. */

import { computed, signal } from "@preact/signals";
import type { ComponentChild, ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

let queue: Promise<unknown> = Promise.resolve();

/** How many parts of the page are still to be added. */
const partsWaiting = signal(0);

export const isPageWhole = computed(() => partsWaiting.value === 0);

/** Does `work` after a frame that no other such work follows, unless `signal` has aborted by then. */
export function inOwnFrame(work: () => void, signal: AbortSignal): void {
  partsWaiting.value++;
  queue = queue.then(async () => {
    if (!signal.aborted) await new Promise((afterPaint) => requestAnimationFrame(() => setTimeout(afterPaint)));
    setTimeout(() => partsWaiting.value--);
    if (!signal.aborted) work();
  });
}

/** Adds its children in a frame of their own. Those of a `Later` within another come after all the outer ones. */
export function Later({ children }: { children: ComponentChildren }): JSX.Element {
  const [isShown, setShown] = useState(false);
  useLayoutEffect(() => {
    const life = new AbortController();
    inOwnFrame(() => setShown(true), life.signal);
    return () => life.abort();
  }, []);
  return <>{isShown && children}</>;
}

/** Adds `size` of the items in each frame. */
export function InBatches({ size, items }: { size: number; items: ComponentChild[] }): JSX.Element {
  const batches = Array.from({ length: Math.ceil(items.length / size) }, (_, index) => (
    <Later key={index}>{items.slice(index * size, (index + 1) * size)}</Later>
  ));
  return <>{batches}</>;
}

/**
 * The browser works out the style and the layout of new elements in the same task in which it paints them, and on a
 * slow phone the three together are a long task. Asking for their results beforehand gives each a task of its own.
 *
 * Chromium puts a frame before any task if it has had none for a while. So what ends a wait belongs in `inOwnFrame`.
 */

function addsElements({ addedNodes }: MutationRecord): boolean {
  return [...addedNodes].some((node) => node instanceof Element);
}

/** Only a task with a priority runs before a frame that is due, and not every browser has them. */
const HAS_PRIORITIES = "scheduler" in window;

/** Does `task` apart from the present one but before the next frame, or else at once. */
export function beforeFrame(task: () => unknown): void {
  if (HAS_PRIORITIES) scheduler.postTask(task, { priority: "user-blocking" });
  else task();
}

/** Drops the layout of what is in `element`, which is half the work of removing it, and calls `replace` in another task. */
export function replaceContents(element: HTMLElement, replace: () => void): void {
  element.style.display = "none";
  element.checkVisibility();
  beforeFrame(replace);
  // Preact renders after `replace` has returned, and must not find the old contents showing again.
  beforeFrame(() => element.style.removeProperty("display"));
}

export function startEarlyLayout(): void {
  if (!HAS_PRIORITIES) return;
  new MutationObserver((changes) => {
    if (!changes.some(addsElements)) return;
    beforeFrame(() => document.body.checkVisibility());
    beforeFrame(() => document.body.offsetHeight);
  }).observe(document.body, { childList: true, subtree: true });
}

/**
 * The browser works out the style and the layout of new elements in the same task in which it paints them, and on a
 * slow phone the three together are a long task. Asking for their results beforehand gives each a task of its own.
 *
 * Chromium puts a frame before any task if it has had none for a while. So what ends a wait belongs in `inOwnFrame`.
 */

function addsElements({ addedNodes }: MutationRecord): boolean {
  return [...addedNodes].some((node) => node instanceof Element);
}

export function startEarlyLayout(): void {
  // Only a task with a priority runs before a frame that is due, and not every browser has them.
  if (!("scheduler" in window)) return;
  const beforeFrame = (task: () => unknown): unknown => scheduler.postTask(task, { priority: "user-blocking" });
  new MutationObserver((changes) => {
    if (!changes.some(addsElements)) return;
    beforeFrame(() => document.body.checkVisibility());
    beforeFrame(() => document.body.offsetHeight);
  }).observe(document.body, { childList: true, subtree: true });
}

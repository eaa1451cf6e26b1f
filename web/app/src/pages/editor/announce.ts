import { signal } from "@preact/signals";

/** What a screen reader says about the last thing that was done on the board. */
export const announcement = signal("");

export function announce(text: string): void {
  // A live region is read only when it changes, so a repeated text gets a space.
  announcement.value = announcement.peek() === text ? `${text} ` : text;
}

/** What a page shows in place of something that is not ready, or has failed. */

import { Sparkles } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";

export function Loading({ text = "Loading…" }: { text?: string }): JSX.Element {
  return (
    <p class="loading" role="status">
      <Sparkles /> {text}
    </p>
  );
}

/** `children` are what the user can do about it. */
export function Problem({ message, children }: { message: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="card stack problem">
      <p role="alert">{message}</p>
      {children}
    </div>
  );
}

import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

/** It asks once more before it removes the thing called `name`. */
export function RemoveButton({ name, onRemove }: { name: string; onRemove: () => unknown }): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  return (
    <button
      type="button"
      class={isAsking ? "button removes" : "button quiet icon"}
      aria-label={isAsking ? undefined : `Remove ${name}`}
      onClick={() => (isAsking ? onRemove() : setAsking(true))}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? "Remove for good" : <Trash2 />}
    </button>
  );
}

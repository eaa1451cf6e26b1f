import type { ComponentChild, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const CARDS_A_FRAME = 6;

/** A grid of cards with pictures. They appear a few at a time, since all at once would hold up a slow phone. */
export function Cards({ children }: { children: ComponentChild[] }): JSX.Element {
  const [count, setCount] = useState(0);
  useEffect(() => {
    if (count < children.length) setCount(count + CARDS_A_FRAME);
  }, [count, children.length]);
  return <div class="level-cards">{children.slice(0, count)}</div>;
}

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { openFiles } from "../files/open";

/** Opens files that are dropped anywhere on the page. */
export function DropTarget(): JSX.Element | null {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const life = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      addEventListener(type, listener, life);
    };
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", (event) => {
      setOver(false);
      openFiles([...(event.dataTransfer?.files ?? [])]);
    });
    return () => life.abort();
  }, []);
  return isOver ? <div class="drop-target">Drop it here</div> : null;
}

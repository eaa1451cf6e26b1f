import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { dismiss, notices } from "./notices";

export function NoticeList(): JSX.Element {
  const list = useRef<HTMLElement>(null);
  const shown = notices.value;
  // Showing the popover anew puts it above any dialog that has opened meanwhile.
  useLayoutEffect(() => {
    list.current?.togglePopover(false);
    list.current?.togglePopover(shown.length > 0);
  }, [shown]);
  return (
    <section ref={list} class="notices" popover="manual" aria-label="Messages">
      {shown.map((notice) => (
        <div key={notice.text} class="notice" role={notice.isProblem ? "alert" : "status"}>
          <p>{notice.text}</p>
          <button type="button" class="button quiet icon" aria-label="Dismiss" onClick={() => dismiss(notice)}>
            <X />
          </button>
        </div>
      ))}
    </section>
  );
}

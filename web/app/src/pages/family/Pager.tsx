import type { JSX } from "preact";

interface Props<Cursor> {
  /** Where each page after the first begins, up to the present one. */
  pages: Cursor[];
  /** Where the next page begins, if there is one. */
  next: Cursor | undefined;
  labels: [back: string, onward: string];
  onChange: (pages: Cursor[]) => void;
}

/** The buttons under a list that the server gives a page at a time. A list of one page has none. */
export function Pager<Cursor>({ pages, next, labels: [back, onward], onChange }: Props<Cursor>): JSX.Element | null {
  if (next === undefined && pages.length === 0) return null;
  return (
    <div class="row">
      <button type="button" class="button" disabled={pages.length === 0} onClick={() => onChange(pages.slice(0, -1))}>
        {back}
      </button>
      <button
        type="button"
        class="button"
        disabled={next === undefined}
        onClick={() => next !== undefined && onChange([...pages, next])}
      >
        {onward}
      </button>
    </div>
  );
}

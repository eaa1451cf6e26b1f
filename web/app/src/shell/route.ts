import { signal } from "@preact/signals";
import { replaceContents } from "../ui/earlyLayout";

/** For `#/level/CODE` the page is "level" and the rest is "CODE". */
export interface Route {
  page: string;
  rest: string;
}

function current(): Route {
  // Some messengers escape the slashes of a link.
  const [page = "", ...rest] = location.hash.replace(/%2F/gi, "/").replace(/^#\/?/, "").split("/");
  return { page, rest: rest.join("/") };
}

export const route = signal(current());

/** Routes that differ in this have nothing on the screen in common. */
function viewOf({ page, rest }: Route): string {
  return page === "inside" && rest === "machine" ? `${page}/${rest}` : page;
}

addEventListener("hashchange", () => {
  const follow = (): void => {
    route.value = current();
  };
  const main = document.querySelector("main");
  if (main && viewOf(current()) !== viewOf(route.peek())) replaceContents(main, follow);
  else follow();
});

export function go(path: string): void {
  location.hash = `#/${path}`;
}

import { signal } from "@preact/signals";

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

addEventListener("hashchange", () => {
  route.value = current();
});

export function go(path: string): void {
  location.hash = `#/${path}`;
}

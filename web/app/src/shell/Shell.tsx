/** What every page shares: the header, the messages, and taking dropped files. */

import { Menu } from "lucide-preact";
import type { ComponentType, JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { inOwnFrame } from "../ui/Later";
import { NoticeList } from "../ui/NoticeList";
import { messageOf } from "../ui/notices";
import { Loading, Problem } from "../ui/states";
import { DropTarget } from "./DropTarget";
import { PAGES } from "./pages";
import { route } from "./route";
import "./shell.css";

function Header({ page }: { page: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <header class="site-header">
      <a class="brand" href="#/">
        <img src="icon.svg" alt="" width="36" height="36" />
        Godmom
      </a>
      <button type="button" class="button quiet pages-toggle" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Menu /> Pages
      </button>
      <nav aria-label="Pages" data-open={isOpen}>
        {[...PAGES].map(
          ([path, { entry }]) =>
            entry && (
              <a key={path} href={`#/${path}`} aria-current={path === page && "page"} onClick={() => setOpen(false)}>
                <entry.icon size={18} />
                {entry.label}
              </a>
            ),
        )}
      </nav>
    </header>
  );
}

function PageView({ path }: { path: string }): JSX.Element {
  const page = PAGES.get(path);
  const [loaded, setLoaded] = useState<{ View?: ComponentType; error?: string }>({});
  const [fault] = useErrorBoundary();
  useEffect(() => {
    document.title = page?.title ? `${page.title} · Godmom` : "Godmom";
    scrollTo(0, 0);
    const life = new AbortController();
    // This task ends the last page's engine. Starting the downloads and building the new page each get another.
    setTimeout(() =>
      page?.load().then(
        (module) => inOwnFrame(() => setLoaded({ View: module.default }), life.signal),
        () => setLoaded({ error: "This page could not be downloaded. Check the connection, then reload." }),
      ),
    );
    return () => life.abort();
  }, [page]);
  const error = page ? (fault ? messageOf(fault) : loaded.error) : "There is no page with this address.";
  if (error) {
    return (
      <div class="page narrow">
        <h1>Oh, crabs!</h1>
        <Problem message={error}>
          <a class="button" href="#/">
            To the front page
          </a>
        </Problem>
      </div>
    );
  }
  return loaded.View ? <loaded.View /> : <Loading />;
}

export function Shell(): JSX.Element {
  const { page } = route.value;
  return (
    <div class="site">
      <Header page={page} />
      <main>
        <PageView key={page} path={page} />
      </main>
      <DropTarget />
      <NoticeList />
    </div>
  );
}

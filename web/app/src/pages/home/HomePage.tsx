import { Play } from "lucide-preact";
import type { JSX } from "preact";
import { HAS_SERVER } from "../../family/account";
import { PAGES } from "../../shell/pages";
import { Later } from "../../ui/Later";
import { Demo } from "./Demo";
import picture from "./game.png";
import { YourCopy } from "./YourCopy";
import "./home.css";

export default function HomePage(): JSX.Element {
  return (
    <div class="page front-page">
      <section class="hero">
        <div class="stack">
          <h1>
            A fairy, a wand, and <em>five seconds</em> of magic
          </h1>
          <p>
            Godmom is a puzzle game. Turn bricks into ladders and crabs into pennies, and be quick: every spell wears
            off.
          </p>
          <div class="row">
            <a class="button primary large" href="#/play">
              <Play fill="currentColor" /> Play now
            </a>
            <a class="button large" href="#/daily">
              Today's puzzle
            </a>
          </div>
        </div>
        <img
          src={picture}
          width="640"
          height="350"
          alt="A level: the fairy aims her wand at a penny, in a house of bricks and ladders"
        />
      </section>

      <section class="twins">
        <div class="stack">
          <h2>A game from 1992, to the last pixel</h2>
          <p>
            These are the rules of F.Godmom, a DOS game by John Blackwell. We wrote it again, and check our version
            against the original after every step, on an emulated PC.
          </p>
          <p>
            Here is that check, live, on a little DOS game of our own. <a href="#/compare">Steer it yourself</a>.
          </p>
        </div>
        <Demo />
      </section>

      <Later>
        <YourCopy />
      </Later>

      <Later>
        <section class="stack">
          <h2>More to do</h2>
          <ul class="page-cards">
            {[...PAGES].map(
              ([path, { title, entry }]) =>
                entry &&
                path !== "play" && (
                  <li key={path}>
                    <a class="card" href={`#/${path}`}>
                      <entry.icon size={28} />
                      <b>{title}</b>
                      <span>{entry.about}</span>
                    </a>
                  </li>
                ),
            )}
          </ul>
        </section>

        <footer class="muted">
          Everything runs in your browser, and nothing is sent anywhere{HAS_SERVER && " until you sign in"}. After one
          visit it works offline, and you can add it to your home screen. F.Godmom is John Blackwell's, and is not
          included. <a href="licences.txt">Licences</a>
        </footer>
      </Later>
    </div>
  );
}

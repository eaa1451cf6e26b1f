/** The teardown: an article whose figures are drawn from the user's copy of the game, or else from our own assets. */

import type { Remote } from "comlink";
import { Cpu } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { askWorker } from "../../../engine/askWorker";
import type { GameParts, Speaker } from "../../../engine/generated/analysis/engine";
import { useEngine } from "../../../engine/hooks";
import type { Bytes } from "../../../files/bytes";
import { isPageWhole, Later } from "../../../ui/Later";
import { Loading, Problem } from "../../../ui/states";
import { Bitmap } from "../Bitmap";
import { CopyNote } from "../CopyNote";
import type { ByteMaps, Program } from "./byteMapWorker";
import ByteMapWorker from "./byteMapWorker?worker";
import { Levels } from "./Levels";
import { objectFrame } from "./objects";
import { Pictures } from "./Pictures";
import { Sounds } from "./Sounds";
import { Unpacking } from "./Unpacking";
import "./story.css";

export interface ChapterProps {
  parts: GameParts;
  maps: ByteMaps;
  speaker: Remote<Speaker>;
  /** The user's copy, if the parts are from there. */
  exe: Bytes | undefined;
}

/** `object` is the picture that stands for the chapter. */
const CHAPTERS = [
  { id: "unpacking", name: "Unpacking", title: "A program that unpacks itself", object: 25, Text: Unpacking },
  { id: "pictures", name: "Pictures", title: "Every picture has a number", object: 1, Text: Pictures },
  { id: "levels", name: "Levels", title: "Half a byte for each tile", object: 27, Text: Levels },
  { id: "sounds", name: "Sounds", title: "Two bytes make a beep", object: 19, Text: Sounds },
];

function drawByteMaps({ file, image, distances }: Program): Promise<ByteMaps> {
  return askWorker<ByteMaps>(new ByteMapWorker(), { file, image, distances }).catch((cause: Error) => {
    throw new Error(`The picture of the program could not be drawn: ${cause.message}`);
  });
}

function Chapters({ parts, maps, speaker, exe, chapter }: ChapterProps & { chapter: string }): JSX.Element {
  const icons = useMemo(() => CHAPTERS.map(({ object }) => objectFrame(parts.ega, object)), [parts]);
  const texts = useMemo(
    () => CHAPTERS.map(({ id, Text }) => <Text key={id} parts={parts} maps={maps} speaker={speaker} exe={exe} />),
    [parts],
  );
  const isWhole = isPageWhole.value;
  const turnTo = (id: string): void => document.getElementById(`chapter-${id}`)?.scrollIntoView();
  useEffect(() => turnTo(chapter), [chapter, isWhole]);
  return (
    <>
      <nav class="contents" aria-label="Chapters">
        {CHAPTERS.map(({ id, name }, index) => (
          <a key={id} href={`#/inside/${id}`} onClick={() => turnTo(id)}>
            <span aria-hidden="true">{icons[index] && <Bitmap label={name} frame={icons[index]} />}</span>
            {name}
          </a>
        ))}
      </nav>
      {CHAPTERS.map(({ id, title }, index) => (
        <section key={id} id={`chapter-${id}`} class="chapter">
          <h2 data-number={index + 1}>{title}</h2>
          <Later>{texts[index]}</Later>
        </section>
      ))}
      <section class="chapter">
        <h2 data-number={CHAPTERS.length + 1}>Now watch it think</h2>
        <p>
          So far, everything lay still. When the game runs, a processor reads its code one small instruction at a time:
          fetch this byte, add one, jump if it is zero. Our PC is made of software, so you can stop it between any two
          instructions and look around. You can even do what no real PC could, and run it backwards.
        </p>
        <p>
          <a class="button primary large" href="#/inside/machine">
            <Cpu /> Open the live machine
          </a>
        </p>
      </section>
    </>
  );
}

interface Props {
  exe: Bytes | undefined;
  nav: ComponentChildren;
  chapter: string;
}

export function Story({ exe, nav, chapter }: Props): JSX.Element {
  const { value, error } = useEngine(
    "analysis",
    async (engine) => {
      const parts = await engine.takeApart(exe);
      return { exe, parts, maps: await drawByteMaps(parts), speaker: await new engine.Speaker() };
    },
    [exe],
  );
  return (
    <article class="story">
      {nav}
      <h1>Inside a game from 1992</h1>
      <p class="lead">
        A fairy, three crabs, fifty levels and all their music fit in one file, far smaller than a photo on your phone.
        How? Let us take F.Godmom apart and see.{" "}
        {exe && "Every figure here is drawn from your own copy, right now, and you can poke at all of them."}
      </p>
      {!exe && (
        <CopyNote>
          The figures below use our own art and our demo, Firefly. With your copy of F.Godmom they show its real bytes.
        </CopyNote>
      )}
      {error && <Problem message={error} />}
      {value ? <Chapters {...value} chapter={chapter} /> : !error && <Loading text="Taking it apart…" />}
    </article>
  );
}

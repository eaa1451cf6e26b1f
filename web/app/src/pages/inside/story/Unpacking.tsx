import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Later } from "../../../ui/Later";
import { grouped, hex, range } from "../format";
import { ByteMap } from "./ByteMap";
import { findMatches, pieces } from "./matches";
import type { ChapterProps } from "./Story";

const PARAGRAPH = 16;
const PAGE = 512;

interface HeaderField {
  name: string;
  /** How many bytes it has. */
  size: number;
  meaning: string;
  /** What it says in this file, given its words. */
  reading?: (words: number[]) => string;
}

/** The MZ header, in order (Ralf Brown's Interrupt List, table 01594). */
const HEADER: HeaderField[] = [
  { name: "Mark", size: 2, meaning: "The letters MZ, which tell DOS that this is a program." },
  {
    name: "Size",
    size: 4,
    meaning: "The file's size: the bytes in its last page of 512, then the number of pages.",
    reading: ([last = 0, pages = 0]) => `${grouped((pages - 1) * PAGE + (last || PAGE))} bytes`,
  },
  {
    name: "Fixes",
    size: 2,
    meaning: "How many addresses DOS must correct, once it knows where in memory the program will lie.",
    reading: ([count = 0]) => `${count}, because the unpacker corrects them itself`,
  },
  {
    name: "Header",
    size: 2,
    meaning: "The size of this header, counted in sixteens.",
    reading: ([size = 0]) => `${size * PARAGRAPH} bytes`,
  },
  {
    name: "Memory",
    size: 4,
    meaning: "The least and the most memory that the program wants besides its own size, in sixteens.",
    reading: ([least = 0]) => `at least ${grouped(least * PARAGRAPH)} bytes, which is room to unpack into`,
  },
  {
    name: "Stack",
    size: 4,
    meaning: "Where the stack goes: the pile on which a program keeps notes of what it was doing.",
    reading: ([segment = 0, offset = 0]) => `${hex(segment, 4)}:${hex(offset, 4)}`,
  },
  { name: "Check", size: 2, meaning: "Room for a checksum. DOS never looks at it." },
  {
    name: "Start",
    size: 4,
    meaning: "Where the first instruction is.",
    reading: ([offset = 0, segment = 0]) =>
      `${grouped(segment * PARAGRAPH + offset)} bytes in, near the very end, where the unpacker sits`,
  },
  { name: "Table", size: 4, meaning: "Where the list of fixes begins, and a number that marks the main program." },
  { name: "Packer", size: 4, meaning: "Not for DOS at all. LZEXE 0.91 signs its work here, with the letters LZ91." },
];

/** Without a file, it shows the fields with their bytes left open. */
function Header({ file }: { file: Uint8Array | undefined }): JSX.Element {
  const [chosen, choose] = useState(0);
  const bytesOf = (index: number): number[] => {
    const start = HEADER.slice(0, index).reduce((sum, { size }) => sum + size, 0);
    return range(HEADER[index]?.size ?? 0, start).map((at) => file?.[at] ?? 0);
  };
  const [field, bytes] = [HEADER[chosen], bytesOf(chosen)];
  const words = range(bytes.length / 2).map((at) => (bytes[2 * at] ?? 0) + 256 * (bytes[2 * at + 1] ?? 0));
  const reading = field?.reading?.(words) ?? (words.some(Boolean) ? undefined : "nothing");
  return (
    <figure class="card stack">
      <div class="chips">
        {HEADER.map(({ name }, index) => (
          <button key={name} type="button" class="button" aria-pressed={index === chosen} onClick={() => choose(index)}>
            <code>
              {bytesOf(index)
                .map((byte) => (file ? hex(byte) : "··"))
                .join(" ")}
            </code>
            {name}
          </button>
        ))}
      </div>
      <p class="readout" aria-live="polite">
        {field?.meaning} {file && reading && <b>Here: {reading}.</b>}
      </p>
      <figcaption>
        {file ? "The first 32 bytes of your copy." : "The parts of the header. Your copy would fill in the bytes."} Pick
        a part to see what it means.
      </figcaption>
    </figure>
  );
}

function PackingToy(): JSX.Element {
  const [text, setText] = useState("the crab grabs the crab that grabs the fairy, ha ha ha ha ha!");
  const letters = [...text];
  const all = pieces(findMatches(letters.map((letter) => letter.codePointAt(0) ?? 0)));
  const copies = all.filter(({ distance }) => distance > 0);
  const saved = copies.reduce((sum, { start, end }) => sum + end - start, 0);
  return (
    <figure class="card stack">
      <label class="field">
        Type something to pack
        <input
          value={text}
          maxLength={160}
          spellcheck={false}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <p class="pieces">
        {all.map(({ start, end, distance }) => (
          <span key={start} class={distance > 0 ? "match" : "literal"}>
            <code>{letters.slice(start, end).join("")}</code>
            <small>{distance > 0 ? `${distance} back, copy ${end - start}` : "new"}</small>
          </span>
        ))}
      </p>
      <figcaption>
        {letters.length} letters become {letters.length - saved} literals and {copies.length}{" "}
        {copies.length === 1 ? "match" : "matches"}. A match may even copy letters that it has only just written.
      </figcaption>
    </figure>
  );
}

export function Unpacking({ parts, maps, exe }: ChapterProps): JSX.Element {
  const { file, image, unpackingInstructions } = parts;
  const copied = maps.percentCopied;
  return (
    <>
      <p>
        A file is a row of <b>bytes</b>, and a byte is a number from 0 to 255. Programmers write each one as two digits
        of <b>hexadecimal</b>, which counts on past 9 with the letters A to F. So <code>4D</code> is 77, and 77 is also
        the code for the letter M. An EXE file opens with a <b>header</b>, a label that tells DOS how to load it.
      </p>
      <Later>
        <Header file={exe && file} />
      </Later>
      <p>
        That last part gives a secret away. Games travelled on floppy disks and down slow phone lines, so F.Godmom was
        squeezed with a tool called LZEXE. Its trick is never to say the same thing twice. A byte that is new is stored
        as it is, and is called a <b class="literal">literal</b>. A stretch that has been seen before becomes a{" "}
        <b class="match">match</b>: a short note that says how far to go back and how much to copy.
      </p>
      <Later>
        <PackingToy />
      </Later>
      {exe ? (
        <p>
          LZEXE then adds a tiny unpacker to the end of the file, and points the header at it. Each time the game is
          started, the unpacker runs first and rebuilds the real program in memory. We have just run the one in your
          copy on our emulator, and watched where every byte came from. It took {grouped(unpackingInstructions)}{" "}
          instructions to turn {grouped(file.length)} bytes into {grouped(image.length)}, and {copied}% of those are
          copies.
        </p>
      ) : (
        <p>
          LZEXE then adds a tiny unpacker to the end of the file, which runs first and rebuilds the real program in
          memory, at twice the size. Our demo, Firefly, is the simplest kind of DOS program: {grouped(file.length)}{" "}
          bytes with no header and no packing. But we can look for its repeats in the same way, and {copied}% of its
          bytes turn out to be copies.
        </p>
      )}
      <Later>
        <ByteMap parts={parts} maps={maps} />
      </Later>
    </>
  );
}

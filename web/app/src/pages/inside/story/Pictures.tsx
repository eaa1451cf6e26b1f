import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { NumberedPictures } from "../../../engine/generated/analysis/engine";
import { Choice } from "../../../ui/Choice";
import { Later } from "../../../ui/Later";
import { Bitmap } from "../Bitmap";
import { hex, range } from "../format";
import { type Colour, frameOf } from "../frames";
import { objectName, type Sprite, sceneFrame, spriteFrame, spriteOf, withinBits } from "./objects";
import { Slider } from "./Slider";
import type { ChapterProps } from "./Story";

const WHITE: Colour = [255, 246, 224];
const COLUMNS = 7;
/** The side of a cell in the sheet of all objects, in tiles. It is that of the flash, the largest picture. */
const CELL_TILES = 1.5;
const BRICK = 22;

/** All the pictures on one sheet, with a button over each. */
function Sheet({ pictures, object, onChoose }: SheetProps): JSX.Element {
  const frame = useMemo(() => {
    const cell = spriteOf(pictures, BRICK).width * CELL_TILES;
    const placed = pictures.objects.map((_, number): [number, number, number] => {
      const { width, height } = spriteOf(pictures, number);
      const [left, top] = [(number % COLUMNS) * cell, Math.floor(number / COLUMNS) * cell];
      return [number, left + ((cell - width) >> 1), top + Math.max(0, cell - height - 2)];
    });
    return sceneFrame(pictures, COLUMNS * cell, Math.ceil(placed.length / COLUMNS) * cell, placed);
  }, [pictures]);
  return (
    <Bitmap label="All the game's pictures" frame={frame}>
      <Later>
        {" "}
        <span class="sheet">
          {pictures.objects.map((_, number) => (
            <button
              key={number}
              type="button"
              aria-label={`${number}: ${objectName(number)}`}
              aria-pressed={number === object}
              onClick={() => onChoose(number)}
            >
              {number}
            </button>
          ))}
        </span>
      </Later>
    </Bitmap>
  );
}

interface SheetProps {
  pictures: NumberedPictures;
  object: number;
  onChoose: (object: number) => void;
}

/** The bytes that hold one row of a picture. Each takes `bits` bits of as many pixels as fit, from bit `shift` up. */
function rowBytes({ width, pixels }: Sprite, y: number, bits: number, shift: number): number[] {
  const perByte = 8 / bits;
  const part = (x: number): number => (x < width ? ((pixels[y * width + x] ?? 0) >> shift) & (2 ** bits - 1) : 0);
  return range(Math.ceil(width / perByte)).map((byte) =>
    range(perByte, byte * perByte).reduce((value, x) => (value << bits) | part(x), 0),
  );
}

interface PlanesProps {
  pictures: NumberedPictures;
  object: number;
  isEga: boolean;
}

/** It is made anew for each picture. */
function Planes({ pictures, object, isEga }: PlanesProps): JSX.Element {
  const sprite = useMemo(() => withinBits(spriteOf(pictures, object), isEga ? 4 : 2), []);
  const { width, height, pixels } = sprite;

  const planes = isEga ? [3, 2, 1, 0] : [1, 0];
  const word = isEga ? "Plane" : "Bit";
  const [mask, setMask] = useState(0xf);
  const [pointed, setPointed] = useState((height >> 1) * width + (width >> 1));
  const [x, y, number] = [pointed % width, Math.floor(pointed / width), pixels[pointed] ?? 0];
  const whole = useMemo(() => spriteFrame(sprite, mask), [mask]);
  const frames = useMemo(
    () => planes.map((plane) => frameOf(width, height, (at) => (((pixels[at] ?? 0) >> plane) & 1 ? WHITE : undefined))),
    [],
  );
  const groups = isEga ? planes.map((plane) => rowBytes(sprite, y, 1, plane)) : [rowBytes(sprite, y, 2, 0)];
  return (
    <div class="stack">
      <div class="planes-of-one">
        <Bitmap
          label={`Object ${object}, enlarged`}
          frame={whole}
          marks={[[x, y, 1, 1]]}
          followsMouse
          onPoint={(x, y) => setPointed(y * width + x)}
        />
        <div class="plane-list">
          {frames.map((frame, index) => {
            const plane = planes[index] ?? 0;
            return (
              <label key={plane}>
                <Bitmap label={`Bit ${plane} of each pixel`} frame={frame} marks={[[x, y, 1, 1]]} />
                <span>
                  <input
                    type="checkbox"
                    checked={!!((mask >> plane) & 1)}
                    onChange={() => setMask(mask ^ (1 << plane))}
                  />
                  {word} {plane}
                </span>
              </label>
            );
          })}
        </div>
      </div>
      <p class="readout">
        This pixel's bits are <code>{number.toString(2).padStart(planes.length, "0")}</code>, which is colour {number}{" "}
        <span class="swatch" style={{ background: `rgb(${sprite.palette[number]})` }} />. Its row is stored as{" "}
        {groups.map((bytes, group) => (
          <code key={group} class="row-bytes">
            {bytes.map((byte, index) =>
              index === x >> (isEga ? 3 : 2) ? (
                <mark key={index}>{hex(byte)}</mark>
              ) : (
                <span key={index}>{hex(byte)}</span>
              ),
            )}
          </code>
        ))}
      </p>
      <Slider label="Pixel" count={pixels.length} value={pointed} onChange={setPointed} />
    </div>
  );
}

export function Pictures({ parts, exe }: ChapterProps): JSX.Element {
  const [adapter, setAdapter] = useState<"ega" | "cga">("ega");
  const [object, setObject] = useState(1);
  const pictures = parts[adapter];
  const { width, height } = spriteOf(pictures, object);
  return (
    <>
      <p>
        The game has no idea what a ladder is. It only knows <b>object 27</b>. There are {pictures.objects.length}{" "}
        objects, and each number is also a place in a table of pictures. To make the fairy walk, the game just counts
        from 0 to 5, and draws the picture with that number.
      </p>
      <p>
        Every picture is there twice, because PCs had different graphics cards. The older <b>CGA</b> showed four colours
        at a time, so a pixel needs two <b>bits</b>, and four pixels share a byte. The <b>EGA</b> showed sixteen, which
        takes four bits, and it keeps them in a surprising way. It has four separate black-and-white pictures, called{" "}
        <b>planes</b>. A pixel takes one bit from each plane, and together they make the number of its colour.
      </p>
      <figure class="card stack">
        <div class="two-columns">
          <div class="stack">
            <Choice
              label="Graphics card"
              options={[
                ["ega", "EGA, 16 colours"],
                ["cga", "CGA, 4 colours"],
              ]}
              value={adapter}
              onChange={setAdapter}
            />
            <Later>
              <Sheet pictures={pictures} object={object} onChoose={setObject} />
            </Later>
          </div>
          <div class="stack">
            <h3>
              Object {object}: {objectName(object)}{" "}
              <span class="muted">
                ({width} × {height})
              </span>
            </h3>
            <Later>
              <Planes key={`${adapter} ${object}`} pictures={pictures} object={object} isEga={adapter === "ega"} />
            </Later>
          </div>
        </div>
        <figcaption>
          Pick an object, point at its pixels, and switch planes off to see what each one adds.
          {!exe &&
            " These are our own pictures, each with a palette of its own. Your copy would show the ones from 1992."}
        </figcaption>
      </figure>
      <p>
        How do you rub a picture out again, without knowing what was behind it? F.Godmom draws with an operation called{" "}
        <b>XOR</b>, which flips the screen's bits wherever the picture has a 1. Draw the same picture in the same place
        once more, and every bit flips back. That is why, in the original, the fairy turns strange colours when she
        passes in front of a ladder.
      </p>
    </>
  );
}

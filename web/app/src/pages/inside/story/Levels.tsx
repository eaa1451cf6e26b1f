import { ChevronLeft, ChevronRight } from "lucide-preact";
import type { ComponentProps, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Frame, GameParts } from "../../../engine/generated/analysis/engine";
import { InBatches, Later } from "../../../ui/Later";
import { Bitmap } from "../Bitmap";
import { grouped, hex, range } from "../format";
import { objectFrame, objectName, sceneFrame } from "./objects";
import { Slider } from "./Slider";
import type { ChapterProps } from "./Story";

const COLUMNS = 19;
const ROWS = 9;
const TILES = COLUMNS * ROWS;
const TILE_PIXELS = 32;
const BYTES_A_FRAME = 30;

/** The code of a tile, counted through all the levels. */
function nibble({ packedLevels }: GameParts, index: number): number {
  return ((packedLevels[index >> 1] ?? 0) >> (index % 2 === 0 ? 4 : 0)) & 0xf;
}

/** Draws a level straight from its packed bytes. */
function draw(parts: GameParts, level: number): Frame {
  const tiles = range(TILES).map((tile): [number, number, number] => [
    parts.tileCodes[nibble(parts, level * TILES + tile)] ?? 0,
    Math.floor(tile / ROWS) * TILE_PIXELS,
    (tile % ROWS) * TILE_PIXELS,
  ]);
  return sceneFrame(parts.ega, COLUMNS * TILE_PIXELS, ROWS * TILE_PIXELS, tiles);
}

type PictureProps = Omit<ComponentProps<typeof Bitmap>, "label" | "frame"> & { parts: GameParts; level: number };

function LevelPicture({ parts, level, ...props }: PictureProps): JSX.Element {
  const frame = useMemo(() => draw(parts, level), [parts, level]);
  return <Bitmap {...props} label={`Level ${level + 1}`} frame={frame} />;
}

/** The tile codes that the levels use, each with its picture. */
function CodeTable({ parts, chosen }: { parts: GameParts; chosen: number }): JSX.Element {
  const entries = useMemo(() => {
    const used = new Set<number>();
    for (const byte of parts.packedLevels) used.add(byte >> 4).add(byte & 0xf);
    const all = parts.tileCodes.map((object, code) => ({ code, object, frame: objectFrame(parts.ega, object) }));
    return all.filter(({ code }) => used.has(code));
  }, [parts]);
  return (
    <ul class="code-table" aria-label="What each code stands for">
      {entries.map(({ code, object, frame }) => (
        <li key={code} data-chosen={code === chosen}>
          <Bitmap label={objectName(object)} frame={frame} />
          <code>{hex(code, 1)}</code>
        </li>
      ))}
    </ul>
  );
}

function LevelBytes({ parts, count }: { parts: GameParts; count: number }): JSX.Element {
  const [level, setLevel] = useState(0);
  const [tile, setTile] = useState(ROWS - 1);
  const [showsCodes, setShowsCodes] = useState(false);
  const first = level * TILES;
  const [column, row, code] = [Math.floor(tile / ROWS), tile % ROWS, nibble(parts, first + tile)];
  const object = parts.tileCodes[code] ?? 0;
  const half = (index: number): JSX.Element => {
    const own = index - first;
    if (own < 0 || own >= TILES) return <s>{hex(nibble(parts, index), 1)}</s>;
    const kind = own === tile ? "chosen" : Math.floor(own / ROWS) === column ? "column" : undefined;
    return (
      <span class={kind} data-empty={nibble(parts, index) === 0} onPointerEnter={() => setTile(own)}>
        {hex(nibble(parts, index), 1)}
      </span>
    );
  };
  const turn = (by: number): void => setLevel((level + by + count) % count);
  return (
    <figure class="card stack">
      <div class="row">
        <button type="button" class="button icon" aria-label="Previous level" onClick={() => turn(-1)}>
          <ChevronLeft />
        </button>
        <select aria-label="Level" value={level} onChange={(event) => setLevel(Number(event.currentTarget.value))}>
          {range(count).map((index) => (
            <option key={index} value={index}>
              Level {index + 1}
            </option>
          ))}
        </select>
        <button type="button" class="button icon" aria-label="Next level" onClick={() => turn(1)}>
          <ChevronRight />
        </button>
        <label class="check">
          <input type="checkbox" checked={showsCodes} onChange={() => setShowsCodes(!showsCodes)} />
          Codes on the tiles
        </label>
      </div>
      <div class="level-bytes">
        <Later>
          <LevelPicture
            parts={parts}
            level={level}
            marks={[[column * TILE_PIXELS, row * TILE_PIXELS, TILE_PIXELS, TILE_PIXELS]]}
            followsMouse
            onPoint={(x, y) => setTile(Math.floor(x / TILE_PIXELS) * ROWS + Math.floor(y / TILE_PIXELS))}
          >
            {showsCodes && (
              <code class="tile-codes">
                {range(TILES, first).map((at) => (
                  <span key={at - first}>{hex(nibble(parts, at), 1)}</span>
                ))}
              </code>
            )}
          </LevelPicture>
        </Later>
        <div class="nibbles">
          <InBatches
            size={BYTES_A_FRAME}
            items={range(Math.ceil(TILES / 2), first >> 1).map((byte, index) => (
              <code key={index}>
                {half(2 * byte)}
                {half(2 * byte + 1)}
              </code>
            ))}
          />
        </div>
      </div>
      <p class="readout">
        Column {column + 1}, row {row + 1} is the {(first + tile) % 2 === 0 ? "first" : "second"} half of byte{" "}
        {grouped((first + tile) >> 1)}. Code <code>{hex(code, 1)}</code> means object {object}:{" "}
        <b>{object === 1 ? "the fairy" : objectName(object)}</b>.
      </p>
      <Later>
        <CodeTable parts={parts} chosen={code} />
      </Later>
      <Slider label="Tile" count={TILES} value={tile} onChange={setTile} />
      <figcaption>Point at a tile to find its digit, or at a digit to find its tile.</figcaption>
    </figure>
  );
}

export function Levels({ parts, exe }: ChapterProps): JSX.Element {
  const count = Math.floor((2 * parts.packedLevels.length) / TILES);
  return (
    <>
      <p>
        A level is {COLUMNS} tiles wide and {ROWS} high, and only about a dozen things can stand on a tile. A whole byte
        could tell 256 things apart, which would be a waste. So each tile gets half a byte, called a <b>nibble</b>. That
        is exactly one hexadecimal digit, and it means that you can read a level straight from its bytes. The digits run
        down the first column, then down the second, and a small table turns each into an object number.
      </p>
      <Later>
        <LevelBytes parts={parts} count={count} />
      </Later>
      <p>
        {TILES} tiles are 85 and a half bytes, and not even the half is thrown away: the next level starts in the middle
        of the byte. That is the digit with a line through it.{" "}
        {exe
          ? `All ${count} screens of your copy take ${grouped(parts.packedLevels.length)} bytes. The last is no puzzle, but the hall of doors that the warp key leads to.`
          : `We packed our own ${count} screens in F.Godmom's way, and they take ${grouped(parts.packedLevels.length)} bytes. Your copy would show its fifty levels, and the hall of doors that leads to them.`}{" "}
        You can make a level yourself in the <a href="#/editor">editor</a>.
      </p>
    </>
  );
}

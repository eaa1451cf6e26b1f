/** A whole program as a picture, with a pixel for each byte, and a close look at the bytes that are pointed at. */

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { GameParts } from "../../../engine/generated/analysis/engine";
import { Later } from "../../../ui/Later";
import { Bitmap } from "../Bitmap";
import { character, grouped, hex, range } from "../format";
import type { ByteMaps } from "./byteMapWorker";
import { pieceAt } from "./matches";
import { Slider } from "./Slider";

const CLOSE_BYTES = 32;

/** The symbols of the game's or the demo's profile that are worth a visit. */
const PLACES = new Map([
  ["step_begins", "Game loop"],
  ["choose_joke", "Jokes"],
  ["packed_levels", "Levels"],
  ["mazes", "Mazes"],
  ["fairy_picture", "Fairy"],
  ["sprites", "Pictures"],
]);
/** The jokes are the strings at the start of the segment in which `choose_joke` is the first code. */
const JOKES_BEFORE_CODE = 0x202;

export function ByteMap({ parts, maps }: { parts: GameParts; maps: ByteMaps }): JSX.Element {
  const { file, image, symbols } = parts;
  const { distances, onDisk, inMemory } = maps;
  const { width } = inMemory;
  const places = useMemo(
    () =>
      symbols
        .filter(([name, at]) => PLACES.has(name) && at < image.length)
        .map(([name, at]) => ({ label: PLACES.get(name), at: name === "choose_joke" ? at - JOKES_BEFORE_CODE : at }))
        .sort((a, b) => a.at - b.at),
    [parts],
  );
  const [at, setAt] = useState(places[0]?.at ?? 0);
  const { start, end, distance } = pieceAt(distances, at);
  const first = Math.max(0, Math.min(at - (at % 8), image.length - CLOSE_BYTES));
  const mark = (offset: number): [number, number, number, number] => [offset % width, Math.floor(offset / width), 1, 1];
  return (
    <figure class="card stack">
      <div class={onDisk ? "byte-map packed" : "byte-map"}>
        {onDisk && (
          <div>
            <h3>On disk: {grouped(file.length)} bytes</h3>
            <Later>
              <Bitmap label="The packed file, which looks like noise" frame={onDisk} />
            </Later>
          </div>
        )}
        <div class="unpacked">
          <h3>In memory: {grouped(image.length)} bytes</h3>
          <Later>
            <Bitmap
              label="The program, with its literals in gold and its matches in green"
              frame={inMemory}
              marks={[mark(at)]}
              followsMouse
              onPoint={(x, y) => setAt(Math.min(y * width + x, image.length - 1))}
            />
          </Later>
        </div>
        <div class="close-look">
          <div class="byte-grid">
            {range(CLOSE_BYTES, first).map((offset) => (
              <code key={offset - first} class={distances[offset] ? "match" : "literal"} data-chosen={offset === at}>
                {hex(image[offset] ?? 0)}
                <span>{character(image[offset] ?? 0)}</span>
              </code>
            ))}
          </div>
          <p class="readout">
            Byte {grouped(at)} is{" "}
            {distance > 0 ? (
              <>
                in a <b class="match">match</b>: {grouped(end - start)} bytes copied from {grouped(distance)} back.
              </>
            ) : (
              <>
                a <b class="literal">literal</b>, stored as it is.
              </>
            )}
          </p>
        </div>
      </div>
      <Slider label="Byte" count={image.length} value={at} onChange={setAt} />
      <div class="row">
        {places.map((place) => (
          <button
            key={place.at}
            type="button"
            class="button"
            aria-pressed={place.at === at}
            onClick={() => setAt(place.at)}
          >
            {place.label}
          </button>
        ))}
      </div>
      <figcaption>
        Each dot is a byte, and brighter means larger. Point anywhere to look closely.{" "}
        {onDisk
          ? "The packed file looks like noise, because its patterns have been taken out. The striped band at the bottom of the program is its pictures."
          : "Your copy would show the packed game beside the unpacked one."}
      </figcaption>
    </figure>
  );
}

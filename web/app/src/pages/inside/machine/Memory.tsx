import { ChevronDown, ChevronUp } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Later } from "../../../ui/Later";
import { report } from "../../../ui/notices";
import { Bitmap } from "../Bitmap";
import { character, hex } from "../format";
import { type Colour, frameOf } from "../frames";
import { Actions } from "./Actions";
import { MEMORY_SHOWN, type PanelProps } from "./DebugSession";
import { PlaceForm } from "./PlaceForm";

/** The overview has a cell for this many bytes, in rows of this many cells. */
const BLOCK_BYTES = 256;
const OVERVIEW_WIDTH = 128;
const EMPTY: Colour = [0x14, 0x11, 0x2b];
const USED: Colour = [0x4d, 0x42, 0x88];
const LIT: Colour = [0xff, 0x8f, 0x3c];

function Overview({ session }: PanelProps): JSX.Element {
  const blocks = session.panels.value?.overview ?? new Uint8Array();
  const frame = frameOf(OVERVIEW_WIDTH, blocks.length / 2 / OVERVIEW_WIDTH, (block) => {
    const [share, base] = [(blocks[2 * block] ?? 0) / 255, blocks[2 * block + 1] ? USED : EMPTY];
    const mix = (part: 0 | 1 | 2): number => base[part] + (LIT[part] - base[part]) * share;
    return [mix(0), mix(1), mix(2)];
  });
  const shown = Math.floor(session.memoryStart / BLOCK_BYTES);
  return (
    <Bitmap
      label="All 640 KB of memory, with recent writes lit"
      frame={frame}
      marks={2 * shown < blocks.length ? [[shown % OVERVIEW_WIDTH, Math.floor(shown / OVERVIEW_WIDTH), 1, 1]] : []}
      onPoint={(x, y) => session.showMemory((y * OVERVIEW_WIDTH + x) * BLOCK_BYTES).catch(report)}
    />
  );
}

function Dump({ session }: PanelProps): JSX.Element {
  const chosen = session.chosenByte;
  return (
    <div class="dump">
      {session.panels.value?.memory.map(({ address, cells }, row) => (
        <div key={row}>
          <span class="address">{address}</span>
          {cells.map(([byte, brightness], column) => {
            const at = session.memoryStart + row * cells.length + column;
            return (
              <button
                key={column}
                type="button"
                tabIndex={-1}
                aria-pressed={at === chosen.value}
                data-lit={brightness > 0 || undefined}
                style={{ "--light": brightness / 255 }}
                onClick={() => {
                  chosen.value = at === chosen.value ? undefined : at;
                }}
              >
                {hex(byte)}
              </button>
            );
          })}
          <span class="characters">{cells.map(([byte]) => character(byte)).join("")}</span>
        </div>
      ))}
    </div>
  );
}

function ChosenByte({ session }: PanelProps): JSX.Element | null {
  const at = session.chosenByte.value;
  const [[address, name], setWords] = useState<string[]>([]);
  useEffect(() => {
    if (at !== undefined) session.run.describe(at).then(setWords, report);
  }, [at]);
  if (at === undefined || !address) return null;
  return (
    <Actions session={session} place={address}>
      The byte at <code>{address}</code>
      {name && (
        <>
          {" "}
          is <code>{name}</code>
        </>
      )}
    </Actions>
  );
}

export function Memory({ session }: PanelProps): JSX.Element {
  const scroll = (label: string, Icon: typeof ChevronUp, bytes: number): JSX.Element => (
    <button
      type="button"
      class="button icon"
      aria-label={label}
      title={label}
      onClick={() => session.showMemory(session.memoryStart + bytes).catch(report)}
    >
      <Icon />
    </button>
  );
  return (
    <>
      <Later>
        <Dump session={session} />
      </Later>
      <ChosenByte session={session} />
      <figure>
        <Later>
          <Overview session={session} />
        </Later>
        <figcaption class="muted">All 640 KB. Pick a spot to look there.</figcaption>
      </figure>
      <PlaceForm label="Show the memory at" onPlace={(place) => session.showPlace(place)}>
        <button type="submit" class="button">
          Go
        </button>
        {scroll("Earlier bytes", ChevronUp, -MEMORY_SHOWN / 2)}
        {scroll("Later bytes", ChevronDown, MEMORY_SHOWN / 2)}
      </PlaceForm>
    </>
  );
}

import { Brush } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { LevelCheck } from "../../engine/generated/play/engine";
import { isBlank } from "../../storage/levelSets";
import { beforeFrame } from "../../ui/earlyLayout";
import { Later } from "../../ui/Later";
import { announce, announcement } from "./announce";
import { cancel, cursor, describeCell, gesture, isCursorShown, shownSelection, shownTiles } from "./gesture";
import { COLUMNS, ROWS } from "./grid";
import { followKeys } from "./keys";
import { LevelPicture } from "./pictures";
import { currentLevel, levelIndex } from "./place";
import { followPointers } from "./pointers";
import { boardSize, isZoomed, view } from "./zoom";

interface Props {
  check?: LevelCheck;
  /** Keys that the page handles, by their `keyName`. They are read once. */
  pageKeys: Record<string, () => void>;
}

const GRID_LINES = [
  ...Array.from({ length: COLUMNS - 1 }, (_, x) => `M${x + 1} 0v${ROWS}`),
  ...Array.from({ length: ROWS - 1 }, (_, y) => `M0 ${y + 1}h${COLUMNS}`),
].join("");

function Marks({ check }: { check?: LevelCheck }): JSX.Element {
  const area = shownSelection.value;
  return (
    <svg viewBox={`0 0 ${COLUMNS} ${ROWS}`} aria-hidden="true">
      <path class="grid-lines" d={GRID_LINES} />
      {check?.wrongTiles.map(([x, y]) => (
        <g key={`${x} ${y}`} class="wrong" transform={`translate(${x} ${y})`}>
          <rect x={0.04} y={0.04} width={0.92} height={0.92} rx={0.2} />
          <circle cx={0.78} cy={0.22} r={0.2} />
          <path d="M.78 .11v.12m0 .1v.001" />
        </g>
      ))}
      {area && <rect class="selection" {...area} />}
      <g class="cursor" data-shown={isCursorShown.value}>
        <rect {...cursor.value} width={1} height={1} rx={0.1} stroke="#000" stroke-width={7} />
        <rect {...cursor.value} width={1} height={1} rx={0.1} />
      </g>
    </svg>
  );
}

/** The level that is being drawn. */
export function Board({ check, pageKeys }: Props): JSX.Element {
  const board = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = board.current;
    if (!element) return;
    const life = new AbortController();
    const measure = (): void => {
      boardSize.value = { width: element.clientWidth, height: element.clientHeight };
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    followPointers(element, life.signal);
    followKeys(element, pageKeys, life.signal);
    // Taking the focus forces a layout.
    beforeFrame(() => element.focus({ preventScroll: true, focusVisible: false }));
    return () => {
      life.abort();
      observer.disconnect();
      cancel();
    };
  }, []);
  const { side, left, top } = view.value;
  return (
    <div
      ref={board}
      class="board"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the board takes keys, and no widget role fits a drawing.
      tabIndex={0}
      aria-label={`Level ${levelIndex.value + 1}. The arrows move the cursor, Space draws, and H lists the keys.`}
      onFocus={() => announce(describeCell(cursor.peek()))}
    >
      <div class="board-level" style={{ left: `${left}px`, top: `${top}px`, width: `${side * COLUMNS}px` }}>
        <Later>
          <LevelPicture tiles={shownTiles.value} />
        </Later>
        <Marks check={check} />
      </div>
      {isBlank(currentLevel.value) && !gesture.value && (
        <p class="board-hint">
          <Brush />
          <strong>Choose a tile, and draw here!</strong>
          {isZoomed.value && <span>Drag the little map to reach the rest of the level.</span>}
        </p>
      )}
      <p class="unseen" aria-live="polite">
        {announcement}
      </p>
    </div>
  );
}

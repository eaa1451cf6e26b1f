/** The buttons around the board: tools, tiles, and the view. */

import { Check, ClipboardPaste, Copy, Redo2, Trash2, Undo2, ZoomIn, ZoomOut } from "lucide-preact";
import type { JSX, TargetedPointerEvent } from "preact";
import { shownTiles } from "./gesture";
import { COLUMNS, ROWS } from "./grid";
import { canRedo, canUndo } from "./history";
import { redoStep, undoStep } from "./keys";
import { LevelPicture, TilePicture } from "./pictures";
import { clipboard, copySelection, deleteSelection, paste, selection } from "./selection";
import { ToolButton } from "./ToolButton";
import { TILE_KINDS } from "./tiles";
import { chooseTile, chooseTool, chosenTile, chosenTool, TOOL_NAMES, TOOLS } from "./tools";
import { boardSize, canZoomIn, centreOn, isZoomed, reveal, view, ZOOM_STEP, zoomBy } from "./zoom";

export function Tools(): JSX.Element {
  return (
    <fieldset class="tools" aria-label="Tools">
      {TOOL_NAMES.map((tool) => (
        <ToolButton
          key={tool}
          class={`roomy ${tool}`}
          icon={TOOLS[tool].icon}
          label={TOOLS[tool].label}
          shortcut={TOOLS[tool].key}
          isPressed={tool === chosenTool.value}
          onClick={() => chooseTool(tool)}
        />
      ))}
    </fieldset>
  );
}

function SelectionButtons(): JSX.Element {
  const isEmpty = !selection.value;
  const pasteInView = (): void => {
    paste();
    if (selection.value) reveal(selection.value);
  };
  return (
    <fieldset class="selection-buttons" aria-label="Selection">
      <p class="muted">{isEmpty ? "Drag a box around some tiles." : "Drag the box to move it."}</p>
      <ToolButton icon={Copy} label="Copy" shortcut="Control+C" disabled={isEmpty} onClick={copySelection} />
      <ToolButton
        icon={ClipboardPaste}
        label="Paste"
        shortcut="Control+V"
        disabled={!clipboard.value}
        onClick={pasteInView}
      />
      <ToolButton icon={Trash2} label="Delete" shortcut="Delete" disabled={isEmpty} onClick={deleteSelection} />
      <ToolButton icon={Check} label="Done" onClick={() => chooseTile(chosenTile.value)} />
    </fieldset>
  );
}

/** The tiles to draw with. The select tool has its own buttons in their place. */
export function Palette(): JSX.Element {
  if (chosenTool.value === "select") return <SelectionButtons />;
  return (
    <fieldset class="palette" aria-label="Tiles">
      {TILE_KINDS.map(({ tile, name, key, about }) => (
        <button
          key={tile}
          type="button"
          class="button"
          title={`${about} (${key})`}
          aria-label={name}
          aria-keyshortcuts={key}
          aria-pressed={tile === chosenTile.value && chosenTool.value !== "erase"}
          onClick={() => chooseTile(tile)}
        >
          <TilePicture tile={tile} />
          <span class="label">{name}</span>
        </button>
      ))}
    </fieldset>
  );
}

/** The whole level with a frame around the part that the board shows. Dragging moves the frame. */
function Minimap(): JSX.Element {
  const { side, left, top } = view.value;
  const [x, y] = [Math.max(0, -left / side), Math.max(0, -top / side)];
  const width = Math.min(COLUMNS, boardSize.value.width / side || 0);
  const height = Math.min(ROWS, boardSize.value.height / side || 0);
  const follow = (event: TargetedPointerEvent<HTMLElement>): void => {
    if (event.buttons === 0) return;
    const box = event.currentTarget.getBoundingClientRect();
    event.currentTarget.setPointerCapture(event.pointerId);
    centreOn({
      x: ((event.clientX - box.left) / box.width) * COLUMNS,
      y: ((event.clientY - box.top) / box.height) * ROWS,
    });
  };
  return (
    <div class="minimap" role="img" aria-label="Map of the level" onPointerDown={follow} onPointerMove={follow}>
      <LevelPicture tiles={shownTiles.value} isSmall />
      <svg viewBox={`0 0 ${COLUMNS} ${ROWS}`} aria-hidden="true">
        {isZoomed.value && <rect x={x || 0} y={y || 0} width={width} height={height} rx={0.5} />}
      </svg>
    </div>
  );
}

export function ViewButtons(): JSX.Element {
  const zoomOut = (): void => zoomBy(1 / ZOOM_STEP);
  const zoomIn = (): void => zoomBy(ZOOM_STEP);
  return (
    <div class="view-buttons">
      <ToolButton
        class="icon"
        icon={Undo2}
        label="Undo"
        shortcut="Control+Z"
        disabled={!canUndo.value}
        onClick={undoStep}
      />
      <ToolButton
        class="icon"
        icon={Redo2}
        label="Redo"
        shortcut="Control+Y"
        disabled={!canRedo.value}
        onClick={redoStep}
      />
      <Minimap />
      <ToolButton
        class="icon"
        icon={ZoomOut}
        label="Zoom out"
        shortcut="-"
        disabled={!isZoomed.value}
        onClick={zoomOut}
      />
      <ToolButton
        class="icon"
        icon={ZoomIn}
        label="Zoom in"
        shortcut="="
        disabled={!canZoomIn.value}
        onClick={zoomIn}
      />
    </div>
  );
}

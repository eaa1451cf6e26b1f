/** The tools, and which tool and tile are chosen. */

import { signal } from "@preact/signals";
import { Brush, Eraser, PaintBucket, Pipette, Slash, Square, SquareDashedMousePointer } from "lucide-preact";
import { announce } from "./announce";
import { BRICK, tileName } from "./tiles";

export type Tool = "paint" | "line" | "rectangle" | "block" | "fill" | "erase" | "select" | "pick";

interface ToolKind {
  label: string;
  icon: typeof Brush;
  key: string;
}

export const TOOLS: Record<Tool, ToolKind> = {
  paint: { label: "Paint", icon: Brush, key: "P" },
  erase: { label: "Erase", icon: Eraser, key: "E" },
  line: { label: "Line", icon: Slash, key: "L" },
  fill: { label: "Fill", icon: PaintBucket, key: "F" },
  rectangle: { label: "Rectangle", icon: Square, key: "R" },
  block: { label: "Filled rectangle", icon: Square, key: "B" },
  select: { label: "Select", icon: SquareDashedMousePointer, key: "S" },
  pick: { label: "Pick", icon: Pipette, key: "I" },
};

export const TOOL_NAMES = Object.keys(TOOLS) as Tool[];

export const chosenTool = signal<Tool>("paint");
export const chosenTile = signal(BRICK);
/** The last tool that draws with the chosen tile. Choosing a tile goes back to it. */
let drawingTool: Tool = "paint";

export function chooseTool(tool: Tool): void {
  chosenTool.value = tool;
  if (!["erase", "select", "pick"].includes(tool)) drawingTool = tool;
  announce(TOOLS[tool].label);
}

export function chooseTile(tile: number): void {
  chosenTile.value = tile;
  chosenTool.value = drawingTool;
  announce(`${TOOLS[drawingTool].label}: ${tileName(tile)}`);
}

/** Whether the tool works from one cell to another, and so takes two presses of a key. */
export function hasTwoEnds(tool: Tool): boolean {
  return ["line", "rectangle", "block", "select"].includes(tool);
}

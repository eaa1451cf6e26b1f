/** Helpers for the tests of the level editor and of shared levels. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, godmom, test } from "./support";

/** A column and a row, counted from 0. */
export type Cell = [number, number];

const SIGNS: Record<number, string> = Object.fromEntries(
  [30, 22, 24, 27, 28, 29, 25, 23, 1, 19, 33, 26].map((tile, index) => [tile, ".#XHIoKDFC+W"[index]]),
);

/** A level's nine rows, from the bottom ones. Short rows are filled with gaps. */
export function grid(...rows: string[]) {
  return [...Array(9 - rows.length).fill(""), ...rows].map((row) => row.padEnd(19, ".")).join("\n");
}

/** It is won by walking right. */
export const WALK = grid("FoooooooKD");

export const board = (page: Page) => page.getByRole("application");
export const report = (page: Page) => page.getByRole("region", { name: "How the level is" });

export async function openEditor(page: Page) {
  await page.goto("#/editor");
  await expect(board(page).locator("canvas")).toBeVisible();
}

/** The sets as the browser has stored them, each with its levels as grids. */
export async function storedSets(page: Page) {
  const sets: { name: string; levels: { tiles: Uint8Array }[] }[] = await page.evaluate(async () => {
    const result = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("godmom"));
    return (await result(database.transaction("records").objectStore("records").get("level-sets")))?.value ?? [];
  });
  const row = (tiles: number[], y: number) => tiles.flatMap((tile, at) => (at % 9 === y ? (SIGNS[tile] ?? "?") : []));
  const toGrid = (tiles: number[]) => Array.from({ length: 9 }, (_, y) => row(tiles, y).join("")).join("\n");
  return sets.map(({ name, levels }) => ({ name, grids: levels.map(({ tiles }) => toGrid([...tiles])) }));
}

/** Waits until a level of the newest set is stored like this. */
export function expectLevel(page: Page, expected: string, number = 1) {
  return expect.poll(async () => (await storedSets(page)).at(-1)?.grids[number - 1]).toBe(expected);
}

/** The middle of each cell on the screen. */
export async function pixelsOf(page: Page, ...cells: Cell[]) {
  const box = await board(page).locator("canvas").boundingBox();
  if (!box) throw new Error("the board is not shown");
  return cells.map(([x, y]) => ({ x: box.x + ((x + 0.5) * box.width) / 19, y: box.y + ((y + 0.5) * box.height) / 9 }));
}

/** Drags the mouse through the cells, in one jump from each to the next. */
export async function drag(page: Page, ...cells: Cell[]) {
  for (const [index, { x, y }] of (await pixelsOf(page, ...cells)).entries()) {
    await page.mouse.move(x, y);
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

/** Puts fingers down at the first of these moments, moves them to each of the others, and lifts them. */
export async function touch(page: Page, ...moments: { x: number; y: number }[][]) {
  const session = await page.context().newCDPSession(page);
  for (const [index, fingers] of moments.entries()) {
    const touchPoints = fingers.map((finger, id) => ({ ...finger, id }));
    await session.send("Input.dispatchTouchEvent", { type: index === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

export async function swipe(page: Page, ...cells: Cell[]) {
  await touch(page, ...(await pixelsOf(page, ...cells)).map((pixel) => [pixel]));
}

export async function keys(page: Page, names: string) {
  for (const name of names.split(" ")) await page.keyboard.press(name);
}

/** What `godmom level convert` makes of a file. */
export function converted(contents: Buffer | string, extension: string) {
  mkdirSync(test.info().outputDir, { recursive: true });
  const [source, out] = [test.info().outputPath("source"), test.info().outputPath(`out.${extension}`)];
  writeFileSync(source, contents);
  godmom("level", "convert", source, out);
  return readFileSync(out);
}

export function codeOf(level: string) {
  return converted(level, "code").toString().trim();
}

/** What the tests of the sound editor share. */

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateRawSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { downloaded, expect } from "./support";

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

export function notes(page: Page) {
  return page.getByRole("listbox").getByRole("option");
}

/** Waits until the roll shows these notes, each as its hertz or "Rest", and its ticks. */
export async function expectNotes(page: Page, ...expected: string[]) {
  const shown = async () => {
    const labels = await notes(page).evaluateAll((all) => all.map((note) => note.ariaLabel ?? ""));
    return labels.map((label) => label.replace(/^(?:.*, (\d+) hertz|(Rest)), (\d+) ticks?$/, "$1$2 $3"));
  };
  await expect.poll(shown).toEqual(expected);
}

/** Gives files to the editor's own picker. */
export async function openFiles(page: Page, files: Record<string, string | Buffer>) {
  await button(page, "Files").click();
  const picked = Object.entries(files).map(([name, it]) => ({ name, mimeType: "", buffer: Buffer.from(it) }));
  await page.locator("dialog input[type=file]").setInputFiles(picked);
}

/** Opens the editor on a sound that has these notes, so that no test depends on those that are built in. */
export async function startWith(page: Page, name: string, text: string) {
  await page.goto("#/sounds");
  await openFiles(page, { [`${name}.txt`]: text });
  await expect(page.getByText(/^Opened “/)).toBeVisible();
  await button(page, "Dismiss").first().click();
}

export async function saved(page: Page, label: string) {
  await button(page, "Files").click();
  const file = await downloaded(page, () => button(page, label).click());
  await button(page, "Close").click();
  return file;
}

/** Unpacks a ZIP of deflated files by their local headers, so that the tests need no tool for it. */
export function unzip(zip: Buffer, folder: string) {
  for (let at = 0; zip.toString("latin1", at, at + 4) === "PK\x03\x04"; ) {
    const nameEnd = at + 30 + zip.readUInt16LE(at + 26);
    const path = join(folder, zip.toString("utf8", at + 30, nameEnd));
    const start = nameEnd + zip.readUInt16LE(at + 28);
    at = start + zip.readUInt32LE(at + 18);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, inflateRawSync(zip.subarray(start, at)));
  }
}

export async function centreOf(element: Locator) {
  const box = await element.boundingBox();
  if (!box) throw new Error("the element is not shown");
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Keeps the samples of every buffer that reaches Web Audio. Call it before the page is opened. */
export function listen(page: Page) {
  return page.addInitScript(() => {
    const heard: number[][] = [];
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...times) {
      heard.push([...(this.buffer?.getChannelData(0) ?? [])]);
      start.apply(this, times);
    };
    Object.assign(window, { heard });
  });
}

/** Whether the samples so far hold twelve periods in a row of a square wave with this pitch. */
export function hasHeard(page: Page, hertz: number) {
  return page.evaluate((period) => {
    const samples = (window as unknown as { heard: number[][] }).heard.flat();
    const rises: number[] = [];
    for (let at = 2; at < samples.length; at++) {
      const isRise = (samples[at] ?? 0) - (samples[at - 2] ?? 0) > 0.2;
      if (isRise && at - (rises.at(-1) ?? 0) > 4) rises.push(at);
    }
    const isInStep = (first: number, count: number) =>
      Math.abs((rises[first + count] ?? 0) - (rises[first] ?? 0) - count * period) < 1.5;
    return rises.some((_, first) => [1, 4, 8, 12].every((count) => isInStep(first, count)));
  }, 48_000 / hertz);
}

/** What the browser tests share. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

/** Every test fails if its page throws an error that nothing catches. */
export const test = base.extend({
  page: async ({ page }, use) => {
    const uncaught: Error[] = [];
    page.on("pageerror", (error) => uncaught.push(error));
    await use(page);
    expect(uncaught).toEqual([]);
  },
});

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const PHONE_SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 390 } };

export const ROOT = resolve(import.meta.dirname, "../../..");

const imported = join(process.env.XDG_DATA_HOME ?? join(homedir(), ".local/share"), "godmom/FGODMOM.EXE");
/** The user's copy of F.Godmom, found as the command line finds it. */
export const GAME = [process.env.GODMOM_EXE, imported].find((path) => path && existsSync(path));

/** Reports the test as skipped without the game. With it, adds it through the front page. */
export async function addGame(page: Page) {
  test.skip(!GAME, "it needs F.Godmom");
  await pick(page, "FGODMOM.EXE", readFileSync(GAME as string));
  await expect(page.getByText("F.Godmom is added")).toBeVisible();
}

/** Gives a file to the front page's picker. */
export async function pick(page: Page, name: string, contents: Buffer | string) {
  await page.goto("#/");
  const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
  await page.locator("input[type=file]").setInputFiles(file);
}

/** The bytes of the file that `action` downloads. */
export async function downloaded(page: Page, action: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return readFileSync(await download.path());
}

/** Reads a stored record, after writing `envelope` there if one is given. */
export function record(page: Page, key: string, envelope?: unknown) {
  return page.evaluate(
    async ([key, envelope]) => {
      const result = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await result(indexedDB.open("godmom"));
      const store = database.transaction("records", "readwrite").objectStore("records");
      if (envelope) store.put(envelope, key);
      return result(store.get(key));
    },
    [key, envelope],
  );
}

/** Keeps every write waiting until the page is reloaded, with a transaction that never ends. */
export async function stallStorage(page: Page) {
  await page.evaluate(async () => {
    const request = indexedDB.open("godmom");
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const store = request.result.transaction("records", "readwrite").objectStore("records");
    const keepBusy = () => store.count().addEventListener("success", keepBusy);
    keepBusy();
  });
}

export const BINARIES = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug");

/** Runs the command line, and gives its standard output. */
export function godmom(...args: string[]) {
  const binary = process.env.GODMOM_BIN ?? join(BINARIES, "godmom");
  return execFileSync(binary, args, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

/** A canvas's pixels, as something to compare. */
export function pixels(canvas: Locator) {
  return canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
}

/** The page, as it is now, breaks none of axe's rules and needs no scrolling sideways. */
export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
    page.viewportSize()?.width ?? 0,
  );
}

/** What the tests of the emulator's pages share. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, godmom, pick, ROOT, test } from "./support";

/** See samples/jot.asm. */
export const JOT = readFileSync(join(import.meta.dirname, "samples/jot.bin"));

/** A file that an earlier release wrote. */
export function sample(name: string) {
  return readFileSync(join(ROOT, "tests/samples", name));
}

/** The path of a file in the test's own folder. It is written if there are `contents`. */
export function scratch(name: string, contents?: Buffer | string) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  if (contents !== undefined) writeFileSync(path, contents);
  return path;
}

/** What the command line prints, on either stream, when it ends with this status. */
export function godmomFailing(status: number, ...args: string[]) {
  try {
    godmom(...args);
  } catch (failure) {
    expect(failure).toMatchObject({ status });
    return failure as { stdout: string; stderr: string };
  }
  throw new Error(`godmom ${args.join(" ")} succeeded`);
}

export function asFiles(files: Record<string, Buffer | string>) {
  return Object.entries(files).map(([name, contents]) => ({ name, mimeType: "", buffer: Buffer.from(contents) }));
}

/** Gives several files to the front page's picker at once. */
export async function pickAll(page: Page, files: Record<string, Buffer | string>) {
  await page.goto("#/");
  await page.locator("input[type=file]").setInputFiles(asFiles(files));
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

/** The text on the PC's screen. */
export function screen(page: Page) {
  return page.locator(".mouse-screen pre");
}

export async function openJot(page: Page) {
  await pick(page, "jot.com", JOT);
  await expect(screen(page)).toHaveText("[]>");
}

/** The lines that the page gives as the command line's. */
export async function verdict(page: Page) {
  await expect(page.locator(".verdict pre").first()).toBeVisible();
  return page.locator(".verdict").first().locator("pre").allTextContents();
}

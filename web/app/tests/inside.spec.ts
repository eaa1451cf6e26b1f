import type { Page } from "@playwright/test";
import { addGame, expect, expectAccessible, PHONE, pixels, test } from "./support";

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const time = (page: Page) => page.locator(".machine-time");
const field = (page: Page, path: string) => panel(page, "State").locator(`[aria-label^="${path},"] > :last-child`);

async function command(page: Page, line: string) {
  await page.getByRole("textbox", { name: "Command" }).fill(line);
  await page.keyboard.press("Enter");
  await page.getByRole("textbox", { name: "Command" }).blur();
}

/** Opens the live machine, and takes it back to the beginning of its first step. */
async function openStopped(page: Page) {
  await page.goto("#/inside/machine");
  await command(page, "goto step 1");
  await expect(time(page)).toContainText("In game step 1clock");
  await expect(panel(page, "Code").locator("[aria-current=step]")).toBeVisible();
}

async function move(page: Page, name: string) {
  const before = await time(page).textContent();
  await button(page, name).click();
  await expect(time(page)).not.toHaveText(before ?? "");
}

test("with no copy, the teardown's figures work on our own assets", async ({ page }) => {
  await page.goto("#/inside/sounds");
  // The page moves until its last parts are there.
  await expect(page.locator(".nibbles code")).toHaveCount(86);
  await expect(page.locator(".code-table")).toBeAttached();
  await expect(page.getByRole("heading", { name: "Two bytes make a beep" })).toBeInViewport();
  await expect(page.getByText("With your copy of F.Godmom they show its real bytes")).toBeAttached();
  await button(page, "Hear it").click();
  await expect(
    page.getByText(/Note 8 of 8 says 4 ticks at 132 × 10 = 1320 hertz. The nearest note is E6/),
  ).toBeVisible();
  await expect(page.locator(".note-bytes [data-chosen=true]")).toHaveText("04 84");

  await expect(page.getByRole("img", { name: "The program, with its literals" })).toHaveAttribute("width", "128");
  await expect(page.getByText(/and [1-9]\d% of its bytes turn out to be copies/)).toBeAttached();
  await page.getByLabel("Type something to pack").fill("<b>abcabcabc");
  await expect(page.locator(".pieces span")).toHaveText(["<b>abcnew", "abcabc3 back, copy 6"]);

  await button(page, "22: a brick").click();
  const brick = page.getByRole("img", { name: "Object 22, enlarged" });
  const whole = await pixels(brick);
  for (const plane of [0, 1]) await page.getByRole("checkbox", { name: `Plane ${plane}` }).uncheck();
  await expect.poll(() => pixels(brick)).not.toBe(whole);
  await page.getByRole("radio", { name: "CGA" }).check();
  await expect(page.getByRole("heading", { name: "Object 22: a brick (16 × 16)" })).toBeVisible();

  // The 22nd digit is the fourth tile of the third column.
  await page.locator(".nibbles span").nth(21).hover();
  await expect(page.getByText("Column 3, row 4 is the second half of byte 10.")).toBeVisible();
  await page.getByRole("img", { name: "Level 1", exact: true }).hover({ position: { x: 3, y: 3 } });
  await expect(page.locator(".nibbles span").first()).toHaveClass("chosen");
  await expectAccessible(page);
});

test("steps go forwards and backwards, and changes are marked", async ({ page }) => {
  await openStopped(page);
  const registers = panel(page, "Registers");
  const [start, atStart] = [await registers.textContent(), await time(page).textContent()];
  // The first instruction is a call, which pushes its return address.
  await move(page, "Forward one instruction");
  await expect(registers.locator("div:has(> dd mark) > dt")).toHaveText(["SP", "IP"]);
  await expect(panel(page, "Code")).toContainText("read_ticks:");
  await panel(page, "Memory").getByRole("combobox").fill("ss:sp");
  await page.keyboard.press("Enter");
  await expect(page.locator(".dump [aria-pressed=true]")).toHaveAttribute("data-lit");
  await move(page, "Back one instruction");
  await expect(registers).toHaveText(start ?? "");
  await expect(time(page)).toHaveText(atStart ?? "");

  await move(page, "Forward one game step");
  const plane = page.getByRole("img", { name: "Plane 1" });
  const [x, picture] = [Number(await field(page, "fly.x").textContent()), await pixels(plane)];
  await page.keyboard.down("ArrowLeft");
  await move(page, "Forward one game step");
  await page.keyboard.up("ArrowLeft");
  await expect(field(page, "fly.x")).toHaveText(`${x - 1}`);
  expect(await pixels(plane)).not.toBe(picture);
  await move(page, "Back one game step");
  await expect(time(page)).toContainText("After game step 1clock");
  await expect(field(page, "fly.x")).toHaveText(`${x}`);
  expect(await pixels(plane)).toBe(picture);
  await expectAccessible(page);
});

test("breakpoints and watchpoints stop a run, and bad places are explained", async ({ page }) => {
  await openStopped(page);
  const [status, breakpoints] = [page.locator(".machine-message"), panel(page, "Breakpoints")];
  const line = panel(page, "Code").getByRole("button", { name: "call steer" });
  await line.click();
  await expect(line).toHaveAttribute("aria-pressed", "true");
  await button(page, "Run").click();
  await expect(status).toContainText("Breakpoint 1");
  await expect(line).toHaveAttribute("aria-current", "step");
  await line.click();

  await breakpoints.getByRole("combobox").fill("<i>nowhere");
  await button(page, "Break").click();
  await expect(breakpoints.getByRole("alert")).toHaveText("there is no symbol or field `<i>nowhere`");
  await breakpoints.getByRole("combobox").fill("bats[0].nap");
  await button(page, "Watch").click();
  await command(page, "continue");
  await expect(status).toContainText(/Watchpoint 2: bats\[0\].nap written, \d+ -> \d+/);
  await button(page, "Run backwards to one").click();
  await expect(panel(page, "Code").locator("[aria-current=step]")).toContainText("dec byte");
  await command(page, "frobnicate");
  await expect(page.getByRole("log")).toContainText("Error: `frobnicate` is not a command");
});

test("a command that would never end can be stopped, and the machine goes on", async ({ page }) => {
  await openStopped(page);
  await command(page, "until first_maze");
  await button(page, "Stop").click();
  await expect(page.locator(".machine-message")).toHaveText("Interrupted.", { timeout: 30_000 });
  await move(page, "Back one game step");
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the panels are tabs, a tap steers, and a reload comes back to the machine", async ({ page }) => {
    await page.goto("#/inside");
    await page.getByRole("list", { name: "What each code stands for" }).waitFor();
    await expectAccessible(page);
    await page.getByRole("link", { name: "The live machine", exact: true }).tap();
    await page.reload();
    await button(page, "Pause").tap();
    await page.getByRole("tab", { name: "State" }).tap();
    await expect(panel(page, "Code")).toHaveCount(0);
    await expect(field(page, "fly.wanted")).toHaveText("4");
    await button(page, "Right").tap();
    await button(page, "Forward one game step").tap();
    await expect(field(page, "fly.wanted")).toHaveText("3");
    await field(page, "fly.wanted").tap();
    await button(page, "Show in Memory").tap();
    await expect(page.locator(".dump [aria-pressed=true]")).toHaveText("03");
    await expectAccessible(page);
  });
});

test("the teardown reads the user's copy", async ({ page }) => {
  await addGame(page);
  await page.goto("#/inside");
  await expect(page.getByText(/instructions to turn 98,136 bytes into 198,704/)).toBeVisible();
  await page.getByRole("button", { name: "Size" }).click();
  await expect(page.getByText("Here: 98,136 bytes.")).toBeVisible();
  await expect(page.getByText("Byte 35,588 is in a match: 7 bytes copied from 920 back.")).toBeVisible();
  await expect(page.getByText("All 51 screens of your copy take 4,361 bytes")).toBeVisible();
});

test("the original runs, and a key that is held in the past does not stick", async ({ page }) => {
  await addGame(page);
  await openStopped(page);
  await expect(field(page, "fairy.lives")).toHaveText("20");
  await page.keyboard.down("ArrowRight");
  for (let count = 0; count < 4; count++) await move(page, "Forward one game step");
  await page.keyboard.up("ArrowRight");
  const walked = Number(await field(page, "fairy.x").textContent());
  await move(page, "Back one game step");
  await expect(field(page, "fairy.x")).toHaveText(`${walked - 1}`);
  // Any press starts a new future, in which the arrow is no longer held.
  await page.keyboard.press("KeyU");
  await command(page, "steps 5");
  await expect(time(page)).toContainText("After game step 8clock");
  expect(Number(await field(page, "fairy.x").textContent())).toBeLessThanOrEqual(walked);
  // Q asks whether to quit, and no step follows until that is answered.
  await page.keyboard.press("KeyQ");
  await move(page, "Forward one game step");
  await move(page, "Forward one game step");
  await expect(page.locator(".machine-message")).toContainText("It may be waiting for a key.");
});

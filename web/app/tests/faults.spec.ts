import { closeSync, ftruncateSync, openSync } from "node:fs";
import { button, holdUntil, openMenu, pause, picture, startPlaying, status } from "./game";
import { expect, pick, pixels, record, test } from "./support";

test("a wrong, cut, empty or huge file gets a message that names it and the cause", async ({ page }, info) => {
  const cases: [string, Buffer | string, RegExp][] = [
    [
      "<img src=x onerror=alert(1)>.png",
      Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
      /^<img src=x.*: this is a picture/,
    ],
    ["letter.txt", "Dear fairy,\nhello.\n", /^letter\.txt: .*not a file that Godmom opens/s],
    ["nothing.dat", "", /^nothing\.dat: it is empty/],
    ["game.7z", Buffer.from("7z\xBC\xAF\x27\x1C", "latin1"), /^game\.7z: this is a 7-Zip archive/],
    ["cut.zip", "PK\x03\x04 and no more", /^cut\.zip: .*damaged or cut off/],
    ["FGODMOM.EXE", "MZ cut", /^FGODMOM\.EXE: .*(cut|short)/],
    ["SAVEGAME.DAT", Buffer.alloc(47, 1), /^SAVEGAME\.DAT: .*47 bytes/],
  ];
  for (const [name, contents, message] of cases) {
    await pick(page, name, contents);
    await expect(page.getByRole("alert")).toHaveText(message);
    await button(page, "Dismiss").click();
  }
  const huge = info.outputPath("film.exe");
  const file = openSync(huge, "w");
  ftruncateSync(file, 2 ** 31);
  closeSync(file);
  await page.locator("input[type=file]").setInputFiles(huge);
  await expect(page.getByRole("alert")).toHaveText(/^film\.exe: it is larger than the limit/);
});

test("a file that is dropped on any page is opened", async ({ page }) => {
  await startPlaying(page);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([], "dropped.txt"));
    return transfer;
  });
  await picture(page).dispatchEvent("dragover", { dataTransfer });
  await expect(page.getByText("Drop it here")).toBeVisible();
  await picture(page).dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("alert")).toHaveText(/^dropped\.txt: it is empty/);
});

test("an address that leads nowhere says so", async ({ page }) => {
  await page.goto("#/constructor");
  await expect(page.getByRole("alert")).toHaveText("There is no page with this address.");
});

test("an engine that cannot be downloaded says so", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("#/play");
  await expect(page.getByRole("alert")).toContainText("engine could not be loaded");
});

test("with storage denied the game says so, and plays", async ({ page }) => {
  await page.addInitScript(() => {
    const deny = () => {
      throw new DOMException("denied", "SecurityError");
    };
    IDBFactory.prototype.open = deny;
    Object.defineProperty(window, "sessionStorage", { get: deny });
  });
  await startPlaying(page);
  await expect(page.getByRole("alert")).toHaveCount(1);
  await expect(page.getByRole("alert")).toContainText("denied this site storage");
  await holdUntil(page, "ArrowRight", /[1-7] of 7/);
  await page.goto("#/nowhere");
  await page.goto("#/play");
  await expect(status(page)).toContainText(/[1-7] of 7/);
});

test("a game that is saved while storage is full is kept, and is written once there is room", async ({ page }) => {
  await page.addInitScript(() => {
    const put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = function (...args) {
      if (window.isFull) throw new DOMException("full", "QuotaExceededError");
      return put.apply(this, args);
    };
  });
  await startPlaying(page);
  await holdUntil(page, "ArrowRight", "Level 2");
  await expect.poll(() => page.locator(".game").getAttribute("data-phase")).toBe("level_opens");
  await page.evaluate("isFull = true");
  await openMenu(page, "Saves");
  await button(page, "Save in slot 1").click();
  await expect(page.getByRole("alert")).toContainText("storage is full");
  await button(page, "Dismiss").click();
  await openMenu(page, "Saves");
  await expect(page.locator(".save-slots span").first()).toHaveText(/Level 2/);
  expect(await record(page, "saves")).toBeUndefined();
  await page.evaluate("isFull = false");
  await expect.poll(() => record(page, "saves")).toMatchObject({ version: 1 });
});

test("a record of a newer release is not written over", async ({ page }) => {
  await startPlaying(page);
  const newer = { version: 99, value: "from the future" };
  await record(page, "settings", newer);
  await openMenu(page, "Settings");
  await page.getByLabel("Slow").check();
  await expect(page.getByRole("alert")).toContainText("a newer release");
  expect(await record(page, "settings")).toEqual(newer);
});

test("a damaged game in progress says so, and a new game begins", async ({ page }) => {
  await startPlaying(page);
  await holdUntil(page, "ArrowRight", /[1-7] of 7/);
  await page.getByRole("link", { name: "Sounds" }).click();
  await expect.poll(() => record(page, "game/play/own")).toBeDefined();
  const stored = await record(page, "game/play/own");
  stored.value.record[40] ^= 1;
  await record(page, "game/play/own", stored);
  await startPlaying(page);
  await expect(page.getByRole("alert")).toHaveText(/could not be resumed.*damaged/);
  await expect.poll(() => record(page, "game/play/own/set-aside")).toEqual(stored);
});

test("with no sound device the game says so, and plays", async ({ page }) => {
  await page.addInitScript(() => {
    window.AudioContext = class {
      constructor() {
        throw new DOMException("no device", "NotSupportedError");
      }
    };
  });
  await startPlaying(page);
  await holdUntil(page, "ArrowRight", /[1-7] of 7/);
  await expect(page.getByRole("alert")).toContainText("no sound device");
});

test("the picture comes back after a lost graphics context", async ({ page }) => {
  await startPlaying(page);
  await holdUntil(page, "ArrowRight", /[1-7] of 7/);
  await pause(page);
  const before = [await pixels(picture(page)), await status(page).innerText()];
  await picture(page).evaluate((canvas: HTMLCanvasElement) => {
    canvas.getContext("2d")?.reset();
    canvas.dispatchEvent(new Event("contextlost"));
  });
  await expect(page.getByText("lost its graphics context")).toBeVisible();
  expect(await pixels(picture(page))).not.toBe(before[0]);
  await picture(page).dispatchEvent("contextrestored");
  expect([await pixels(picture(page)), await status(page).innerText()]).toEqual(before);
});

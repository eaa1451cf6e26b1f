import { readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { asFiles, button, JOT, openJot, pickAll, scratch, screen } from "./dos";
import {
  addGame,
  downloaded,
  expect,
  expectAccessible,
  GAME,
  godmom,
  PHONE,
  pick,
  pixels,
  record,
  test,
} from "./support";

/** See samples/jot.asm. Its copies are in `My Games/First One` and `My Games/two`, each with a note. */
const ZIP = readFileSync(join(import.meta.dirname, "samples/two-programs.zip"));

async function jot(page: Page, text: string) {
  await page.keyboard.type(`${text}\n`);
  await expect(page.getByText("The program has ended, with exit code 3.")).toBeVisible();
}

async function fileText(page: Page, name: string) {
  return (await downloaded(page, () => button(page, new RegExp(`^${name}`)).click())).toString();
}

test("without a copy the demo runs, and hiding the tab pauses it", async ({ page }) => {
  await page.goto("#/original");
  const canvas = page.getByRole("img", { name: "The screen of Firefly" });
  await expect.poll(async () => (await pixels(canvas)).length).toBeGreaterThan(4000);
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await expect(button(page, "Paused")).toBeVisible();
  await expectAccessible(page);
  const before = await pixels(canvas);
  await button(page, "Paused").click();
  await page.keyboard.press("Space");
  await expect.poll(() => pixels(canvas)).not.toBe(before);
});

test("the bell sounds, a gamepad types, and the screen can fill the display", async ({ page }) => {
  const pad = { buttons: [{ pressed: false }], axes: [] };
  await page.addInitScript((pad) => {
    Object.assign(navigator, { getGamepads: () => [pad] });
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...args) {
      document.body.dataset.hasSounded = "true";
      start.apply(this, args);
    };
  }, pad);
  await openJot(page);
  await page.keyboard.press("a");
  await page.keyboard.press("Control+g");
  await expect(page.locator("body")).toHaveAttribute("data-has-sounded");
  await page.evaluate(async () => {
    Object.assign(navigator.getGamepads()[0]?.buttons[0] ?? {}, { pressed: true });
    await new Promise(requestAnimationFrame);
  });
  await page.keyboard.press("b");
  await expect(screen(page)).toHaveText("[]>a b");
  await button(page, "Full screen").click();
  await expect(page.locator(":fullscreen")).toHaveCount(1);
  await expect(button(page, "Programs")).toBeHidden();
});

test("a program keeps its files, its command line and its place in the list until it is removed", async ({ page }) => {
  await pickAll(page, { "<b>jot.com": JOT, "note.txt": "given" });
  await expect(page.getByRole("heading", { name: "<b>jot.com" })).toBeVisible();
  await expect(screen(page)).toHaveText("[]given>");
  await page.keyboard.down("a");
  await page.keyboard.down("a");
  await page.keyboard.up("a");
  await jot(page, "b");
  await button(page, "Settings").click();
  await page.getByLabel("Command line").fill("/x é");
  await expectAccessible(page);
  await button(page, "Start again with these").click();
  await expect(screen(page)).toHaveText("[ /x é]aab>");

  await page.goto("#/original");
  await page.reload();
  await button(page, "Programs").click();
  await page.getByRole("link", { name: "<b>jot.com" }).click();
  await expect(screen(page)).toHaveText("[ /x é]aab>");
  await button(page, "Programs").click();
  await button(page, "Remove <b>jot.com and its files").click();
  await button(page, "Remove for good").click();
  await expect(page.getByRole("heading", { name: "Firefly" })).toBeVisible();
  await pickAll(page, { "<b>jot.com": JOT, "note.txt": "given" });
  await expect(screen(page)).toHaveText("[]given>");
});

test("the computer, the border and the television can be chosen", async ({ page }) => {
  // Sets mode 4, and ends with the model byte: mov ax, 4; int 10h; mov ax, 0F000h; mov ds, ax; mov al, [0FFFEh]; ...
  const code = [0xb8, 4, 0, 0xcd, 0x10, 0xb8, 0, 0xf0, 0x8e, 0xd8, 0xa0, 0xfe, 0xff, 0xb4, 0x4c, 0xcd, 0x21];
  await page.goto("#/original");
  await pick(page, "model.com", Buffer.from(code));
  const startWith = async (labels: string[], exitCode: number, width: number) => {
    await button(page, "Settings").click();
    for (const label of labels) await page.getByLabel(label, { exact: true }).check();
    await expectAccessible(page);
    await button(page, "Start again with these").click();
    await expect(page.getByText(`The program has ended, with exit code ${exitCode}.`)).toBeVisible();
    await expect(page.getByRole("img", { name: "The screen of model.com" })).toHaveJSProperty("width", width);
  };
  await startWith(["A 286"], 0xfc, 320);
  const television = ["CGA", "Show it as a television does", "Show the border around the picture"];
  await startWith(["The IBM PC of 1981", ...television], 0xfe, 352);
});

test("a ZIP asks which program to run, and its files can be added to and downloaded", async ({ page }) => {
  await pick(page, "games.zip", ZIP);
  await expect(page.getByRole("listitem")).toHaveText(["FIRSTO~1\\JOT.COM", "TWO\\OTHER.COM"]);
  await button(page, "TWO\\OTHER.COM").click();
  await expect(screen(page)).toHaveText("[]second>");
  await button(page, "Files").click();
  await page.getByLabel("Add files").setInputFiles(asFiles({ "note.txt": "added" }));
  expect(await fileText(page, "NOTE~1.TXT")).toBe("second");
  await expectAccessible(page);
  await button(page, "Up one folder").click();
  expect(await fileText(page, "README~1.TXT")).toBe("hello");

  await pick(page, "again.zip", await downloaded(page, () => button(page, "Download all as a ZIP").click()));
  await button(page, "TWO\\OTHER.COM").click();
  await expect(screen(page)).toHaveText("[]added>");
});

test("files keep their dates through storage and a ZIP, and older records open", async ({ page }) => {
  // Ends with the year of NOTE.TXT, counted from 1980: mov ax, 3D00h; mov dx, 118h; int 21h; xchg bx, ax; mov ax, 5700h;
  // int 21h; mov al, dh; shr al, 1; mov ah, 4Ch; int 21h; nop; nop
  const year = Buffer.from("b8003dba1801cd2193b80057cd2188f0d0e8b44ccd219090" + "4e4f54452e54585400", "hex");
  const expectYear = (expected: number) =>
    expect(page.getByText(`The program has ended, with exit code ${expected - 1980}.`)).toBeVisible();
  const note = scratch("note.txt", "old");
  utimesSync(note, new Date(1991, 6, 4), new Date(1991, 6, 4));
  await page.goto("#/");
  await page.locator("input[type=file]").setInputFiles([scratch("year.com", year), note]);
  await expectYear(1991);
  await page.reload();
  await expectYear(1991);
  await button(page, "Files").click();
  const zip = await downloaded(page, () => button(page, "Download all as a ZIP").click());

  const firstVersion = async (key: string, files: [string, number[] | undefined][]) => {
    const value = await page.evaluateHandle(
      (files) => new Map(files.map(([path, bytes]) => [path, bytes && Uint8Array.from(bytes)])),
      files,
    );
    await record(page, `${key}/${page.url().split("/").at(-1)}`, { version: 1, value });
  };
  await firstVersion("program", [
    ["YEAR.COM", [...year]],
    ["GONE.TXT", [1]],
  ]);
  await firstVersion("drive", [
    ["NOTE.TXT", [65]],
    ["GONE.TXT", undefined],
  ]);
  await page.reload();
  await expectYear(1980);
  await button(page, "Files").click();
  await expect(page.locator(".entries .entry")).toHaveText(["NOTE.TXT 1 bytes", "YEAR.COM 33 bytes"]);

  await firstVersion("drive", []);
  await page.goto("about:blank");
  await pick(page, "year.zip", zip);
  await expectYear(1991);
});

test("an .EXE without a header runs if it begins as a .COM does, and is otherwise refused", async ({ page }) => {
  await pick(page, "zeros.exe", Buffer.alloc(20_000));
  await expect(page.getByRole("alert")).toContainText("not a DOS executable");
  // jmp $+2; mov ax, 4C07h; int 21h
  await pick(page, "old.exe", Buffer.from([0xeb, 0, 0xb8, 7, 0x4c, 0xcd, 0x21]));
  await expect(page.getByText("The program has ended, with exit code 7.")).toBeVisible();
});

test("two tabs that save the same file both keep theirs", async ({ page, context }) => {
  await openJot(page);
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(screen(other)).toHaveText("[]>");
  await jot(other, "one");
  await page.bringToFront();
  await jot(page, "two");
  await expect(page.getByText("It is kept as NOTE~1.TXT")).toBeVisible();
  await button(page, "Files").click();
  expect([await fileText(page, "NOTE.TXT"), await fileText(page, "NOTE~1.TXT")]).toEqual(["two", "one"]);
});

test("a file that is still open is stored, with its last whole version until it is closed", async ({ page }) => {
  await pickAll(page, { "jot.com": JOT, "note.txt": "old" });
  await expect(screen(page)).toHaveText("[]old>");
  await page.keyboard.type("new");
  await page.keyboard.press("Tab");
  await page.keyboard.type("er");
  await expect(screen(page)).toHaveText("[]old>newer");
  await button(page, "Pause").click();
  await button(page, "Files").click();
  expect([await fileText(page, "NOTE~1.TXT"), await fileText(page, "NOTE.TXT")]).toEqual(["old", "new"]);
  await button(page, "Close").click();
  await button(page, "Go on").click();
  await jot(page, "");
  await button(page, "Files").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/JOT.COM/, /NOTE.TXT 5 bytes/]);
});

test("the mouse clicks where it points, and rewinding takes typing back", async ({ page }) => {
  await openJot(page);
  const canvas = page.getByRole("img", { name: "The screen of" });
  const { width, height } = (await canvas.boundingBox()) ?? { width: 0, height: 0 };
  await canvas.click({ position: { x: (width * 2.5) / 80, y: (height * 3.5) / 25 } });
  await canvas.click({ position: { x: (width * 25.5) / 80, y: (height * 24.5) / 25 }, button: "right" });
  await expect(screen(page)).toHaveText("[]>LCDRZY");
  await button(page, "Rewind").hover();
  await page.mouse.down();
  await expect(screen(page)).not.toContainText("L");
  await page.mouse.up();
});

test("files that are no programs are refused with the cause, and nothing is kept", async ({ page }) => {
  await pick(page, "cut.zip", ZIP.subarray(0, 300));
  await expect(page.getByRole("alert").getByText("cut.zip: this ZIP is damaged or cut off")).toBeVisible();
  await pick(page, "empty.zip", Buffer.concat([Buffer.from("PK\x05\x06"), Buffer.alloc(18)]));
  await expect(page.getByText("empty.zip: there is no .COM, .EXE or .BAT file in it.")).toBeVisible();
  await pick(page, "big.com", Buffer.alloc(70_000));
  await expect(page.getByText(/big.com: .*70000/)).toBeVisible();
  await page.goto("#/original/unknown");
  await expect(page.getByRole("heading", { name: "does not have that program" })).toBeVisible();
  await expect(page.getByRole("listitem")).toHaveText(["Firefly"]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the on-screen keyboard has a sticky Shift and takes two fingers, and a tap is a click", async ({ page }) => {
    await openJot(page);
    for (const key of ["Shift", "A", "b", "Fn", ";", "Fn"]) await button(page, key).tap();
    await expect(screen(page)).toHaveText("[]>Ab;");

    const finger = async (key: string, id: number) => {
      const { x = 0, y = 0 } = (await page.locator(`[data-code=${key}]:visible`).boundingBox()) ?? {};
      return { x: x + 15, y: y + 15, id };
    };
    const [shift, c, d] = [await finger("ShiftLeft", 0), await finger("KeyC", 1), await finger("KeyD", 2)];
    const touch = await page.context().newCDPSession(page);
    for (const touchPoints of [[shift], [shift, c], [shift, c, d]]) {
      await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
    }
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await button(page, "e").tap();
    await expect(screen(page)).toHaveText(/Ab;C+D+e\s*$/);

    await page.getByRole("img", { name: "The screen of" }).tap({ position: { x: 7, y: 5 } });
    await expect(screen(page)).toContainText("eLBA");
    await expectAccessible(page);
  });
});

test("with a copy, F.Godmom runs, and saves among the play page's saved games", async ({ page }) => {
  const native = (keys: string, ...options: string[]) => {
    const script = scratch("run.keys", `steps 2\n${keys}`);
    godmom("run", GAME as string, "--headless", "--dir", dirname(script), "--script", script, ...options);
  };
  const saveIn = (slot: number, level: string) => {
    native(`key s\nwait 2\nkey ${slot}\nwait 3`, "--level", level);
    return readFileSync(scratch("SAVEGAME.DAT"));
  };
  await addGame(page);
  await page.goto("#/original");
  const canvas = page.getByRole("img", { name: "The screen of F.Godmom" });
  await expect.poll(async () => (await pixels(canvas)).length).toBeGreaterThan(15_000);

  // The state stands at the question of which slot to save in, and knows nothing of the game in slot 1.
  native("key s\nwait 2", "--level", "3", "--save-state", scratch("asks.state"));
  await pick(page, "SAVEGAME.DAT", saveIn(1, "2"));
  await expect(page.getByText("with 1 saved game")).toBeVisible();
  await pick(page, "asks.state", readFileSync(scratch("asks.state")));
  await expect(page.getByText("asks.state is loaded")).toBeVisible();
  await page.keyboard.press("2");
  const both = saveIn(2, "3");
  await expect(async () => {
    await button(page, "Files").click();
    const file = await downloaded(page, () => button(page, /^SAVEGAME.DAT/).click());
    await button(page, "Close").click();
    expect(file).toEqual(both);
  }).toPass({ timeout: 60_000 });
});

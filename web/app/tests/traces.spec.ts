/** Traces and save states pass between the browser and the command line. */

import { readFileSync } from "node:fs";
import { constants, crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { asFiles, button, godmomFailing, JOT, openJot, pickAll, sample, scratch, screen, verdict } from "./dos";
import { addGame, downloaded, expect, expectAccessible, GAME, godmom, pick, test } from "./support";

function replayed(name: string, trace: Buffer, ...program: string[]) {
  return godmom("replay", scratch(name, trace), ...program).trimEnd();
}

test("traces of every format verify, in the command line's words", async ({ page }) => {
  for (const name of ["firefly-1.trace", "firefly-free-1.trace", "firefly-own-1.trace", "firefly-2.trace"]) {
    await pick(page, name, sample(name));
    await expect(page.getByRole("heading", { name })).toBeVisible();
    expect(await verdict(page)).toEqual([replayed(name, sample(name))]);
  }
  await expectAccessible(page);
});

test("a trace names its missing program, and verifies once that is added or dropped with it", async ({ page }) => {
  const [trace, program] = [sample("upper-1.trace"), sample("upper.bin")];
  const words = replayed("upper.trace", trace, scratch("UPPER.COM", program));
  await pick(page, "upper.trace", trace);
  await expect(page.getByRole("alert")).toContainText(/upper.trace: it was made with C:\\UPPER.COM \(sha256/);
  await page.getByLabel("Add the program").setInputFiles(asFiles({ "renamed.com": program }));
  expect(await verdict(page)).toEqual([words]);

  const [path, script] = [scratch("jot.trace"), scratch("jot.keys", "wait 0.1\nkey a\nkey Enter\nwait 1")];
  godmomFailing(3, "run", scratch("JOT.COM", JOT), "--headless", "--script", script, "--record", path);
  await pickAll(page, { "jot.trace": readFileSync(path), "jot.com": JOT });
  await expect(page.getByRole("heading", { name: "jot.trace" })).toBeVisible();
  expect(await verdict(page)).toEqual([godmom("replay", path, scratch("JOT.COM")).trimEnd()]);
});

test("a cut, a damaged and an altered trace get the command line's answers", async ({ page }) => {
  const whole = sample("firefly-2.trace");
  const cut = whole.subarray(0, whole.length - 200);
  await pick(page, "cut.trace", cut);
  expect(await verdict(page)).toEqual([replayed("cut.trace", cut)]);
  await expect(page.getByText("cut.trace: the recording was cut short, and is read up to the cut")).toBeVisible();

  const damaged = Buffer.from(whole);
  damaged[whole.length >> 1] ^= 1;
  const { stderr } = godmomFailing(2, "replay", scratch("damaged.trace", damaged));
  await pick(page, "damaged.trace", damaged);
  await expect(page.getByRole("alert")).toHaveText(stderr.slice(stderr.lastIndexOf("damaged.trace")));

  const altered = withOtherKey(whole);
  const { stdout } = godmomFailing(1, "replay", scratch("altered.trace", altered));
  await pick(page, "altered.trace", altered);
  expect(await verdict(page)).toEqual([stdout.trimEnd()]);
  await expect(page.getByText("It does not replay as recorded")).toBeVisible();
});

/** The trace with its first press of a key made a release, and with right checksums. docs/guide/formats.md has the layout. */
function withOtherKey(trace: Buffer) {
  const blocks = [];
  for (let at = 16, isLast = false; !isLast; ) {
    const word = trace.readUInt32LE(at);
    const length = word & 0x7fffffff;
    blocks.push(trace.subarray(at + 8, at + 8 + length));
    [at, isLast] = [at + 12 + length, word !== length];
  }
  const flushed = { finishFlush: constants.Z_SYNC_FLUSH };
  const entries = inflateRawSync(Buffer.concat(blocks), flushed);
  // In CBOR, F5 is true and F4 is false.
  entries[entries.lastIndexOf("pressed\xF5", undefined, "latin1") + "pressed".length] = 0xf4;
  const block = deflateRawSync(entries, flushed);
  const word = (number: number) => Buffer.from(Uint32Array.of(number).buffer);
  let crc = 0;
  const parts = [trace.subarray(0, 12), word(block.length | (1 << 31)), block].flatMap((part) => {
    crc = crc32(part, crc);
    return [part, word(crc)];
  });
  return Buffer.concat([...parts, trace.subarray(-8)]);
}

test("verifying can be cancelled, and then claims nothing", async ({ page }) => {
  // It jumps to itself and counts, which no emulator can skip.
  const busy = Buffer.from([0x40, 0x01, 0xc3, 0xeb, 0xfb]);
  const path = scratch("long.trace");
  godmom("run", scratch("BUSY.COM", busy), "--headless", "--mhz", "0.1", "--seconds", "100", "--record", path);
  await pickAll(page, { "long.trace": readFileSync(path), "busy.com": busy });
  await button(page, "Cancel").click();
  expect((await verdict(page)).at(-1)).toBe("the comparison was interrupted");
});

test("a trace that is recorded here verifies on the command line", async ({ page }) => {
  await openJot(page);
  await button(page, "Record").click();
  await button(page, "Start again and record").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(screen(page)).toHaveText("[]>");
  await page.getByRole("img", { name: "The screen of" }).click();
  await page.keyboard.type("hi\n");
  await expect(page.getByText("exit code 3")).toBeVisible();
  const trace = await downloaded(page, () => button(page, "Stop").click());
  const words = replayed("jot.trace", trace, scratch("JOT.COM", JOT));
  expect(words).toMatch(/^No difference in \d+ frames/);
  await pick(page, "jot.trace", trace);
  expect(await verdict(page)).toEqual([words]);
});

test("a state is kept, and goes to the command line and back", async ({ page }) => {
  await openJot(page);
  await page.keyboard.type("web");
  await expect(screen(page)).toHaveText("[]>web");
  await page.keyboard.press("F11");
  await expect(page.getByText("The state is saved")).toBeVisible();
  await page.reload();
  await expect(screen(page)).toHaveText("[]>");
  await button(page, "States").click();
  const state = await downloaded(page, () => button(page, /^Download/).click());
  await expectAccessible(page);
  await button(page, /^Load/).click();
  await expect(screen(page)).toHaveText("[]>web");

  const script = scratch("more.keys", "key x\nwait 0.2");
  const states = ["--load-state", scratch("web.state", state), "--save-state", scratch("back.state")];
  godmom("run", scratch("JOT.COM", JOT), "--headless", "--script", script, ...states);
  await pick(page, "back.state", readFileSync(scratch("back.state")));
  await expect(screen(page)).toHaveText("[]>webx");

  await pick(page, "cut.state", state.subarray(0, 500));
  await expect(page.getByText("cut.state: the file is cut off")).toBeVisible();
});

test("a state of format 1 goes on where it stopped", async ({ page }) => {
  await pick(page, "K.state", sample("resume/K-1.state"));
  await expect(page.getByText(/K.state: it was made with .*RESUME.COM/)).toBeVisible();
  const files = { "RESUME.COM": sample("resume/RESUME.COM"), "A1.DAT": "", "B2.DAT": "" };
  await pickAll(page, { ...files, "K.state": sample("resume/K-1.state") });
  await expect(page.getByText("K.state is loaded")).toBeVisible();
  await page.keyboard.press("b");
  await expect(page.getByText("exit code 7")).toBeVisible();
  await button(page, "Files").click();
  expect((await downloaded(page, () => button(page, /^OUTPUT.TXT/).click())).toString()).toBe("abcdefgh");
});

test("with a copy, F.Godmom's traces verify", async ({ page }) => {
  await addGame(page);
  const trace = sample("fgodmom-1.trace");
  await pick(page, "game.trace", trace);
  expect(await verdict(page)).toEqual([replayed("game.trace", trace, GAME as string)]);
});

import { expect, pick, test } from "./support";

/** MOV DX, port; MOV AL, value; OUT DX, AL. */
const out = (port: number, value: number) => [0xba, port & 0xff, port >> 8, 0xb0, value, 0xee];
const fm = (register: number, value: number) => [...out(0x388, register), ...out(0x389, value)];
/** Holds a sine wave of 440 Hz on the AdLib's first voice, and halts for ever. */
const NOTE = [...fm(0x23, 0x21), ...fm(0x63, 0xf0), ...fm(0xa0, 0x44), ...fm(0xb0, 0x32), 0xf4, 0xeb, 0xfd];

test("an AdLib's note is heard at its pitch", async ({ page }) => {
  await page.addInitScript(() => {
    const { start } = AudioBufferSourceNode.prototype;
    let [rises, seconds] = [0, 0];
    AudioBufferSourceNode.prototype.start = function (...args) {
      const samples = this.buffer?.getChannelData(0) ?? new Float32Array();
      rises += samples.filter((sample, at) => sample >= 0.02 && (samples[at - 1] ?? 1) < 0.02).length;
      seconds += this.buffer?.duration ?? 0;
      if (seconds > 1) document.body.dataset.pitch = String(20 * Math.round(rises / seconds / 20));
      start.apply(this, args);
    };
  });
  await pick(page, "note.com", Buffer.from(NOTE));
  await expect(page.getByRole("img", { name: /^The screen of/ })).toBeVisible();
  // A browser makes no sound before the first key or tap.
  await page.keyboard.press("a");
  await expect(page.locator("body")).toHaveAttribute("data-pitch", "440");
});

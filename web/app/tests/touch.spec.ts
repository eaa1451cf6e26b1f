import type { Locator, Page } from "@playwright/test";
import { button, expectPhase, picture, startPlaying, status } from "./game";
import { expect, expectAccessible, PHONE, PHONE_SIDEWAYS, test } from "./support";

/** Gives a function that puts a finger on each of the things that it is passed, and lifts all others. */
async function fingers(page: Page) {
  const session = await page.context().newCDPSession(page);
  let down: { x: number; y: number; id: number }[] = [];
  return async (...targets: Locator[]) => {
    if (down.length > 0) await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    const boxes = await Promise.all(targets.map((target) => target.boundingBox()));
    down = boxes.map((box, id) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2, id }));
    if (down.length > 0) await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: down });
  };
}

for (const [name, device] of Object.entries({ upright: PHONE, sideways: PHONE_SIDEWAYS })) {
  test.describe(`a phone held ${name}`, () => {
    test.use(device);

    test("shows the game and its controls whole, and plays with two thumbs", async ({ page }) => {
      await startPlaying(page);
      for (const part of [
        picture(page),
        ...["Menu", "Left", "Down", "Scan", "Zap", "Rewind"].map((it) => button(page, it)),
      ]) {
        await expect(part).toBeInViewport({ ratio: 0.99 });
      }
      await expectAccessible(page);

      const touch = await fingers(page);
      await touch(button(page, "Right"));
      await expect(status(page)).toContainText(/[2-7] of 7/);
      await touch(button(page, "Right"), button(page, "Rewind"));
      await expect(button(page, "Right")).toHaveAttribute("data-held", "true");
      await expect(status(page)).toContainText("0 of 7");
      await touch();
      await expect(page.locator("[data-held=true]")).toHaveCount(0);
    });

    test("answers the game's own questions", async ({ page }) => {
      await startPlaying(page);
      await picture(page).tap();
      await expectPhase(page, "playing");
      await button(page, "Menu").tap();
      await button(page, "Help").tap();
      await button(page, "Give up this game").tap();
      await button(page, "Yes").tap();
      await expectPhase(page, "ending");
      await expect(async () => {
        await picture(page)
          .tap({ timeout: 500 })
          .catch(() => {});
        await expect(button(page, "New game")).toBeVisible({ timeout: 500 });
      }).toPass();
      await button(page, "New game").tap();
      await expectPhase(page, "level_opens");
    });
  });
}

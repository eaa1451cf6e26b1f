import jsQR from "jsqr";
import { codeOf, expectLevel, grid, WALK } from "./editor";
import { button, expectPhase } from "./game";
import { expect, expectAccessible, PHONE, pick, test } from "./support";

test.describe("on a phone", () => {
  test.use(PHONE);

  test("Share gives a link and a QR code that holds it, and copies outside a secure context", async ({
    page,
    baseURL,
  }) => {
    await page.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "clipboard"));
    await pick(page, "walk.txt", WALK);
    await button(page, "Dismiss").tap();
    await button(page, "Share").tap();
    const link = `${baseURL}#/level/${codeOf(WALK)}`;
    await expect(page.getByRole("textbox", { name: "The link" })).toHaveValue(link);
    await expect(page.getByRole("img", { name: "The link as a QR code" })).toBeVisible();
    await expectAccessible(page);

    // The code is read from a picture of the whole screen, as a camera would see it.
    const { width, height } = PHONE.viewport;
    const rgba = await page.evaluate(
      async ({ png, width, height }) => {
        const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
        await image.decode();
        const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, width, height).data;
      },
      { png: (await page.screenshot()).toString("base64"), width, height },
    );
    expect(jsQR(rgba, width, height)?.data).toBe(link);

    await button(page, "Copy").tap();
    await expect(page.getByText("Copied.")).toBeVisible();
    await button(page, "Close").tap();
    await button(page, "Save and open").tap();
    await page.getByRole("textbox").press("ControlOrMeta+v");
    await expect(page.getByRole("textbox")).toHaveValue(link);
  });
});

test("a link plays its level to a result, plays it again, and gives a copy to edit", async ({ page }) => {
  await page.goto(`#/level/${codeOf(WALK)}`);
  await expectPhase(page, "level_opens");
  await expectAccessible(page);
  await page.keyboard.down("ArrowRight");
  await expect(page.getByRole("dialog")).toContainText(/You won in \d+ steps\./);
  await page.keyboard.up("ArrowRight");
  await expectAccessible(page);
  await button(page, "Play again").click();
  await expectPhase(page, "level_opens");
  await page.reload();
  await button(page, "Edit a copy").click();
  await expect(button(page, "Sets: Shared level")).toBeVisible();
  await expectLevel(page, WALK);
});

test("a link survives what messengers do to it", async ({ page }) => {
  const code = codeOf(grid("IIII", "FoooooooKD"));
  expect(code).toMatch(/[-_]$/);
  const escaped = [...code].map((character) => `%${character.charCodeAt(0).toString(16)}`).join("");
  for (const address of [
    `#/level/${code}).`,
    `#/level/${code}_`,
    `#/level/${code}%20have%20fun`,
    `#/level/${code}/?utm_source=chat`,
    `#/level/${code.slice(0, -1)}`,
    `#/level/${code.slice(0, 60)}%E2%80%8B%0A${code.slice(60)}`,
    `#/level/${escaped.replaceAll("%", "%25")}`,
    `#%2Flevel%2F${escaped}`,
  ]) {
    await page.goto("#/level/");
    await expect(page.getByRole("alert")).toContainText("This link has no level in it");
    await page.goto(address);
    await expect(button(page, "Edit a copy"), address).toBeVisible();
  }
});

test("a broken link and a level that cannot be won each say why", async ({ page }) => {
  const code = codeOf(WALK);
  for (const [rest, message] of [
    [code.slice(0, 80), "This link is cut short: a share code has 116 characters, and this one has 80."],
    [code.replace("AAAA", "AABA"), "the share code is mistyped"],
    [`${code}AA`, "this one has 118"],
    ["%E0%A4%A<script>", "This link has no level in it"],
    [codeOf(grid("oooooooK")), "This level cannot be won: it lacks a door and a fairy."],
    [codeOf(grid("FoKD")), "can be won only if the wand makes more pennies: it lacks 6 pennies."],
  ]) {
    await page.goto(`#/level/${rest}`);
    await expect(page.getByRole("alert")).toContainText(message);
  }
  await expectAccessible(page);
  await button(page, "Play it anyway").click();
  await expectPhase(page, "level_opens");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { startPlaying } from "./game";
import { addGame, expect, expectAccessible, PHONE, pixels, ROOT, test } from "./support";

test("the demo runs beside its twin, with no difference", async ({ page }) => {
  await page.goto("");
  await expect(page.getByText(/No difference in [1-9]\d+ steps/)).toBeVisible();
  const [original, twin] = [
    page.getByRole("img", { name: "A maze game" }),
    page.getByRole("img", { name: "rewritten" }),
  ];
  const before = await pixels(original);
  await expect.poll(() => pixels(original)).not.toBe(before);
  await page.getByRole("button", { name: "Pause the demo" }).click();
  await expect.poll(async () => (await pixels(original)) === (await pixels(twin))).toBe(true);
  await expectAccessible(page);
});

test("the front page is under 150 KB, and its engine and play's are each under 700 KB, gzipped", async ({
  page,
  context,
}) => {
  test.skip(process.env.GODMOM_WEB_PROFILE === "dev", "the engine is not built for size");
  const paths = new Set<string>();
  context.on("request", (request) =>
    paths.add(new URL(request.url()).pathname.replace("/godmom/", "") || "index.html"),
  );
  const gzipped = (path: string) => gzipSync(readFileSync(join(ROOT, "web/app/dist", path))).length;
  /** The bytes of the engine, and of all else, that were downloaded since the last call. */
  const takeSizes = () => {
    const sum = (isEngine: boolean) =>
      [...paths].reduce((sum, path) => sum + (path.endsWith(".wasm") === isEngine ? gzipped(path) : 0), 0);
    const sizes = { engine: sum(true), page: sum(false) };
    paths.clear();
    return sizes;
  };
  await page.goto("");
  await expect(page.getByText(/No difference in [1-9]/)).toBeVisible();
  const front = takeSizes();
  await startPlaying(page);
  const play = takeSizes();
  console.log("gzipped bytes:", JSON.stringify({ front, play }));
  expect(front.page).toBeLessThan(150_000);
  for (const { engine } of [front, play]) {
    expect(engine).toBeGreaterThan(0);
    expect(engine).toBeLessThan(700_000);
  }
});

test("the user's copy outlasts a reload, is never sent anywhere, and can be removed", async ({
  page,
  context,
  baseURL,
}) => {
  const sent: string[] = [];
  context.on("request", (request) => {
    if (request.method() !== "GET" || !request.url().startsWith(baseURL as string)) sent.push(request.url());
  });
  await addGame(page);
  await page.reload();
  await expect(page.getByText("Your F.Godmom is here")).toBeVisible();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Remove it" }).click();
  await expect(page.getByText("Do you have F.Godmom?")).toBeVisible();
  expect(sent).toEqual([]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("play is one tap away, and the other pages two", async ({ page }) => {
    await page.goto("");
    await expect(page.getByRole("link", { name: "Play now" })).toBeInViewport();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Pages" }).tap();
    await page.getByRole("navigation").getByRole("link", { name: "Editor" }).tap();
    await expect(page).toHaveTitle("Level editor · Godmom");
  });
});

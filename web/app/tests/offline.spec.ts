import { expectPhase, holdUntil, startPlaying } from "./game";
import { expect, test } from "./support";

test.use({ serviceWorkers: "allow" });

test("after one visit every page works offline", async ({ page, context }) => {
  await page.goto("");
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await context.setOffline(true);
  await page.goto("?from=a-message");
  await expect(page.getByText(/No difference in [1-9]/)).toBeVisible();
  for (const path of ["daily", "editor", "sounds", "original", "compare", "inside"]) {
    await page.goto(`#/${path}`);
    await expect(page.getByRole("heading", { level: 1 })).toBeAttached();
    await expect(page.locator(".loading")).toHaveCount(0);
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
  await startPlaying(page);
  await page.reload();
  await expectPhase(page, "level_opens");
  await holdUntil(page, "ArrowRight", /[1-7] of 7/);
});

test("the browser finds nothing wrong with the app's manifest and icons", async ({ page, context, baseURL }) => {
  await page.goto("#/sounds");
  const session = await context.newCDPSession(page);
  const { errors, manifest } = await session.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  expect(manifest).toMatchObject({ display: "kStandalone", startUrl: baseURL });
  expect(manifest.icons).toHaveLength(2);
  for (const { url } of manifest.icons ?? []) {
    expect((await page.request.get(url)).headers()["content-type"]).toBe("image/png");
  }
});

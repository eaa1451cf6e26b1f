import { expect, expectAccessible, pixels, test } from "./support";

test("the demo runs beside its twin, with no difference", async ({ page }) => {
  await page.goto("");
  await expect(page.getByText(/No difference in [1-9]\d+ steps/)).toBeVisible();
  expect((await pixels(page.getByRole("img", { name: "A maze game" }))).length).toBeGreaterThan(2000);
  await expectAccessible(page);
});

import { board, drag, expectLevel, grid, keys, openEditor, pixelsOf, report, swipe, touch, WALK } from "./editor";
import { button, expectPhase } from "./game";
import { expect, expectAccessible, PHONE, PHONE_SIDEWAYS, pick, pixels, test } from "./support";

test("each tool draws by mouse, and every change is undone and redone", async ({ page }) => {
  await openEditor(page);
  await expect(page.getByText("Choose a tile, and draw here!")).toBeVisible();
  await expectAccessible(page);
  const picture = board(page).locator("canvas");
  const blank = await pixels(picture);
  const use = async (...names: string[]) => {
    for (const name of names) await button(page, name).click();
  };
  // Each stroke is one jump of the mouse, and must leave no gap.
  await drag(page, [0, 8], [18, 8], [18, 5]);
  await use("Rectangle", "iron wall");
  await drag(page, [4, 7], [0, 5]);
  await use("Fill", "penny");
  await drag(page, [2, 6]);
  await use("Line", "ladder");
  await drag(page, [6, 7], [12, 1], [8, 5]);
  await use("Filled rectangle", "Pick");
  await drag(page, [0, 5]);
  await drag(page, [10, 6], [12, 7]);
  await use("Erase");
  await drag(page, [14, 8], [15, 8]);
  const drawn = grid("XXXXX...H.........#", "XoooX..H..XXX.....#", "XXXXX.H...XXX.....#", "##############..###");
  await expectLevel(page, drawn);
  expect(await pixels(picture)).not.toBe(blank);

  await use(...Array(6).fill("Undo"));
  await expectLevel(page, grid());
  await expect(button(page, "Undo")).toBeDisabled();
  expect(await pixels(picture)).toBe(blank);
  await use(...Array(6).fill("Redo"));
  await expectLevel(page, drawn);
});

test("a selection moves over other tiles without harming them, and is copied, pasted and deleted", async ({ page }) => {
  await pick(page, "start.txt", grid("FH...##", "oo...##"));
  await button(page, "Select").click();
  await drag(page, [0, 7], [1, 8]);
  await drag(page, [0, 7], [5, 7]);
  await expectLevel(page, grid(".....FH", ".....oo"));
  await drag(page, [5, 7], [18, 8]);
  await expectLevel(page, grid(".....##..........FH", ".....##..........oo"));
  await button(page, "Copy").click();
  await button(page, "Paste").click();
  await drag(page, [17, 7], [0, 7]);
  await expectLevel(page, grid("FH...##...........H", "oo...##..........oo"));
  await button(page, "Delete").click();
  await expectLevel(page, grid(".....##..........FH", ".....##..........oo"));
});

test("the keyboard alone uses every tool, and the cursor is announced", async ({ page }) => {
  await openEditor(page);
  await keys(page, "l Space End Space");
  await keys(page, "Home ArrowUp r 2 Shift+ArrowUp ArrowUp");
  await keys(page, "Control+z ArrowDown ArrowDown Space ArrowUp ArrowUp ArrowRight ArrowRight Enter");
  await keys(page, "ArrowLeft ArrowDown f 6 Space");
  await expect(board(page)).toContainText("Row 7, column 2: penny.");
  await expect(page.locator(".cursor")).toBeVisible();
  await expectLevel(page, grid("XXX", "XoX", "XXX", "###################"));

  await keys(page, "b i Space End Space ArrowLeft ArrowUp Space");
  await keys(page, "Home e");
  await page.keyboard.down("Space");
  await keys(page, "ArrowRight ArrowRight");
  await page.keyboard.up("Space");
  await keys(page, "l Space End Escape");
  await expectLevel(page, grid(".................oo", "XoX..............oo", "XXX", "###################"));

  await keys(page, "s Space ArrowLeft ArrowDown Space Space ArrowLeft Space Control+c Home Control+v");
  await expectLevel(page, grid("................oo.", "ooX.............oo.", "ooX", "###################"));
  await keys(page, "Control+a Delete");
  await expectLevel(page, grid());
});

test("problems are named and marked at once, and a second fairy or door moves the first", async ({ page }) => {
  await openEditor(page);
  await expect(report(page)).toContainText("The level needs a key, a door, a fairy and 7 pennies.");
  await button(page, "Add fairy").click();
  await drag(page, [3, 3]);
  await drag(page, [5, 8], [0, 8]);
  await button(page, "Add door").click();
  await drag(page, [4, 4]);
  await drag(page, [9, 8]);
  await button(page, "Add 7 pennies").click();
  await drag(page, [1, 8], [6, 8]);
  await expect(report(page)).toContainText("The level needs a key and 1 penny.");
  await drag(page, [7, 8]);
  await button(page, "Add key").click();
  await drag(page, [8, 8]);
  await expectLevel(page, WALK);
  await expect(report(page)).toContainText("Nothing is missing");

  await button(page, "crab").click();
  await drag(page, [12, 8], [15, 8]);
  await expect(report(page)).toContainText("row 9, column 16: too many crabs");
  await expect(board(page).locator(".wrong")).toHaveCount(1);
  await expectAccessible(page);
});

test("one key tries the level, and the same key comes back", async ({ page }) => {
  await pick(page, "walk.txt", `level 3: Stroll\n${WALK}`);
  await expect(board(page)).toBeVisible();
  await keys(page, "t");
  await expectPhase(page, "level_opens");
  await keys(page, "t");
  await expect(board(page)).toBeFocused();
  await button(page, "Play").click();
  await expectPhase(page, "level_opens");
  await page.keyboard.down("ArrowRight");
  await expect(page.getByRole("dialog")).toContainText(/You won in \d+ steps/);
  await page.keyboard.up("ArrowRight");
  await keys(page, "t");
  await expect(button(page, "Level 3: Stroll")).toBeVisible();
});

test("the solver finds a way or says that it gave up, can be cancelled, and forgets on a change", async ({ page }) => {
  await pick(page, "two.txt", `${WALK}\n${grid("XXXXXXXXXXX", "FoooooooKXD")}`);
  await button(page, "Solve").click();
  await expect(report(page)).toContainText(/It can be won! The solver took \d+ steps/);
  await drag(page, [0, 0]);
  await expect(report(page)).toContainText("Nothing is missing");

  await button(page, "Next level").click();
  await button(page, "Solve").click();
  await expect(report(page)).toContainText("gave up after 3 million steps. At best it got 7 pennies and the key");
  await button(page, "Look longer").click();
  await expect(page.getByRole("progressbar")).not.toHaveAttribute("value", "0");
  await button(page, "Cancel").click();
  await expect(report(page)).toContainText("Nothing is missing");
  await expect.poll(() => page.workers().length).toBe(1);

  await button(page, "Solve").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await drag(page, [0, 0]);
  await expect(report(page)).toContainText("Nothing is missing");
  await expect.poll(() => page.workers().length).toBe(1);
});

test.describe("on a phone held upright", () => {
  test.use(PHONE);

  test("tiles are large, the map pans, and two fingers zoom without drawing", async ({ page }) => {
    await openEditor(page);
    await expectAccessible(page);
    const [first, second] = await pixelsOf(page, [0, 8], [1, 8]);
    expect(second.x - first.x).toBeGreaterThanOrEqual(36);
    await swipe(page, [0, 8], [5, 8]);
    await page.getByRole("img", { name: "Map of the level" }).tap({ position: { x: 125, y: 30 } });
    await button(page, "door").tap();
    await swipe(page, [18, 8]);
    await expectLevel(page, grid("######............D"));

    const [apart, together] = [await pixelsOf(page, [12, 4], [18, 4]), await pixelsOf(page, [15, 4], [16, 4])];
    await touch(page, apart, together);
    await expect(button(page, "Zoom out")).toBeDisabled();
    await button(page, "Select").tap();
    await swipe(page, [0, 8], [2, 8]);
    await swipe(page, [1, 8], [11, 7]);
    await expectLevel(page, grid("..........###", "...###............D"));
  });
});

test.describe("on a phone held sideways", () => {
  test.use(PHONE_SIDEWAYS);

  test("everything is on the screen, and a finger draws", async ({ page }) => {
    await openEditor(page);
    await expectAccessible(page);
    for (const control of await page.getByRole("button").all()) await expect(control).toBeInViewport({ ratio: 1 });
    await button(page, "Rectangle").tap();
    await swipe(page, [16, 6], [18, 8]);
    await expectLevel(page, grid("................###", "................#.#", "................###"));
  });
});

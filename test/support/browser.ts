import { readFileSync } from "node:fs";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { CHROMIUM, launchChromium } from "./chromium.js";
import { serve } from "./web.ts";

const PATIENCE_MS = 90_000;

export const soon = (look) => expect.poll(look, { timeout: PATIENCE_MS });
export const withModel = ({ url }) => ["--model", "compatible:m", "--base-url", url];

/** What a user does on the page. */
function handsOn(page) {
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const tab = (name) => page.getByRole("tab", { name }).click();
  const drawn = () => page.waitForSelector('.map-pane[aria-busy="false"] .raster canvas', { state: "attached" });
  /** Gives the answer of the run that `start` starts. */
  async function finish(start) {
    const before = page.url();
    await start();
    await page.waitForURL((url) => url.href !== before && url.hash.includes("tab=Ask"));
    await page.getByRole("button", { name: "Replay" }).waitFor();
    return page.locator(".turn").last();
  }
  return {
    ...{ press, tab, drawn, finish },
    async ask(question) {
      await page.getByLabel("Question").fill(question);
      await page.keyboard.press("Enter");
    },
    async query(expression) {
      await tab("Ask");
      const mode = page.getByRole("button", { name: "As a query" });
      if ((await mode.getAttribute("aria-pressed")) === "false") await mode.click();
      await page.getByLabel("Query", { exact: true }).fill(expression);
      return finish(() => press("Run"));
    },
    /** Opens a form, and takes a value from the menu of each of some fields. */
    async form(tool, choices = {}) {
      await tab("Tools");
      if (page.url().includes("tool=")) await press("All tools");
      await page.getByRole("button", { name: new RegExp(`^${tool} `) }).click();
      for (const [field, value] of Object.entries(choices))
        await page.locator(`select#field-${field}, select[aria-label="Choose ${field}"]`).selectOption(value);
    },
    run: () => finish(() => press("Run")),
    layers: () => page.locator(".layer strong").allInnerTexts(),
    async saved(click) {
      const [download] = await Promise.all([page.waitForEvent("download"), click()]);
      return readFileSync(await download.path());
    },
    /** As a file manager does it. */
    async drop(files) {
      const browser = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"])
        await browser.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
    },
    async drag(from, to) {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, { steps: 3 });
      await page.mouse.up();
    },
    /** For an image of this size that the map has been fitted to: where a column and a row are on the screen. */
    async screenOf(width, height) {
      const map = await page.locator(".map").boundingBox();
      const room = { x: map.x + 16, y: map.y + 64, width: map.width - 316, height: map.height - 128 };
      const size = Math.min(room.width / width, room.height / height);
      const [x, y] = [room.x + (room.width - width * size) / 2, room.y + (room.height - height * size) / 2];
      return (column, row) => [x + column * size, y + row * size];
    },
    /** The red, green and blue that the screen shows at a place. */
    async colourAt([x, y]) {
      const picture = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
      return [...(await sharp(picture).removeAlpha().raw().toBuffer())];
    },
  };
}

/** `body` gets a function that serves some data and opens the app. */
export function describeInChromium(name, body) {
  if (!CHROMIUM) console.warn(`Skipped "${name}": no Chromium is on the path, and EARTH_AGENT_CHROMIUM is not set.`);
  describe.skipIf(!CHROMIUM)(name, { timeout: 4 * PATIENCE_MS }, () => {
    let browser: Awaited<ReturnType<typeof launchChromium>>;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser.close());

    // A page must end with no script error, no breach of its policy and no request to another server.
    body(async ({ viewport = { width: 1280, height: 800 }, ...settings }) => {
      const app = await serve(settings);
      const page = await browser.newPage({ viewport });
      page.setDefaultTimeout(PATIENCE_MS);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
      page.on("request", (request) => request.url().includes("//127.0.0.1:") || faults.push(request.url()));
      onTestFinished(async () => {
        await Promise.all([page.close(), app.stop()]);
        expect(faults).toEqual([]);
      });
      await page.goto(app.url);
      return { app, page, ...handsOn(page) };
    });
  });
}

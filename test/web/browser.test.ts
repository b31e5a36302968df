import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { colormap, colormapEntry } from "../../src/render/colormaps.ts";
import { describeInChromium, soon, withModel } from "../support/browser.ts";
import { describeShared, makeRaster, SHARED, scratch } from "../support/files.ts";
import { call, scriptedModel } from "../support/model-server.ts";
import { serve } from "../support/web.ts";

const MODIS = join(SHARED, "samples", "modis-ndvi-2016");
/** As GDAL reads them: the grid, and for day 1 the stored value of a pixel and the mean of a window's valid pixels. */
const GRID = { width: 65, height: 122, west: 711648.3325868805, north: 5132578.273691645, pixel: 463.3127165275 };
const KNOWN = { column: 20, row: 40, day1: 4666, day193: 8121, windowMean: 4750.195 };
const SPHERE = 6371007.181;

/** Where on the screen the raster is drawn, and its colour at a place there. */
function lookAt(page, place) {
  return page
    .locator(".raster canvas")
    .last()
    .evaluate((canvas, [x, y]) => {
      const [box, { data, width, height }] = [
        canvas.getBoundingClientRect(),
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height),
      ];
      let [left, top, right, bottom] = [width, height, 0, 0];
      for (let cell = 0; cell < width * height; cell++) {
        if (data[4 * cell + 3] === 0) continue;
        const [column, row] = [cell % width, Math.floor(cell / width)];
        [left, top, right, bottom] = [Math.min(left, column), Math.min(top, row), Math.max(right, column + 1), row + 1];
      }
      const scale = box.width / width;
      const at = 4 * (Math.floor((y - box.top) / scale) * width + Math.floor((x - box.left) / scale));
      return {
        left: box.left + left * scale,
        top: box.top + top * scale,
        width: (right - left) * scale,
        height: (bottom - top) * scale,
        colour: [...data.subarray(at, at + 3)],
      };
    }, place ?? [0, 0]);
}

describeInChromium("the web app in Chromium", (open) => {
  describeShared("on real data", () => {
    test("a layer lies in its place, a click gives true values, and a drawn area limits the answer", async () => {
      const { page, ask, press } = await open({ data: MODIS });
      await soon(async () => (await lookAt(page)).width).toBeGreaterThan(0);
      const whole = await lookAt(page);
      const size = whole.height / GRID.height;
      expect(whole.width / size).toBeCloseTo(GRID.width, 0);
      const screen = (column, row) => [whole.left + column * size, whole.top + row * size];

      const place = screen(KNOWN.column + 0.5, KNOWN.row + 0.5);
      await page.mouse.click(...place);
      await soon(() => page.locator(".reading output").textContent()).toBe(String(KNOWN.day1 / 1e4));
      const [lat, lon] = /Latitude (\S+), longitude (\S+)/
        .exec(await page.locator(".pixel").innerText())
        .slice(1)
        .map(Number);
      const radians = (GRID.north - (KNOWN.row + 0.5) * GRID.pixel) / SPHERE;
      expect(lat).toBeCloseTo((radians * 180) / Math.PI, 2);
      expect(lon).toBeCloseTo(
        (((GRID.west + (KNOWN.column + 0.5) * GRID.pixel) / SPHERE / Math.cos(radians)) * 180) / Math.PI,
        2,
      );
      const [low, high] = (await page.locator(".legend").innerText()).match(/-?[\d.]+/g).map(Number);
      const entry = 3 * colormapEntry((KNOWN.day1 / 1e4 - low) / (high - low));
      expect((await lookAt(page, place)).colour).toEqual([...colormap("YlGn").subarray(entry, entry + 3)]);
      await soon(() => page.locator(".pixel circle").count()).toBe(23);
      await page.getByLabel("Date", { exact: true }).fill("12");
      await soon(() => page.locator(".reading output").textContent()).toBe(String(KNOWN.day193 / 1e4));

      await press("Draw area");
      await page.mouse.move(...screen(10, 30));
      await page.mouse.down();
      await page.mouse.move(...screen(40, 60), { steps: 3 });
      await page.mouse.up();
      await ask("What is the mean NDVI for each date?");
      await page.getByText("Limited to the drawn area").waitFor();
      await page.locator(".step summary", { hasText: "query" }).click();
      expect(await page.locator(".step tr", { hasText: "2016-01-01" }).innerText()).toContain(
        (KNOWN.windowMean / 1e4).toFixed(7),
      );

      await page.getByRole("tab", { name: "Tools" }).click();
      await page.getByRole("button", { name: /^calculate_tif_average/ }).click();
      await page.locator("#field-file_list").fill("*_001.tif");
      await press("Run");
      await page.getByRole("heading", { name: "Run calculate_tif_average" }).waitFor();
      await soon(() => page.locator(".layer").count()).toBe(3);
      for (const index of [1, 2]) await page.locator(".layer > .row input").nth(index).uncheck();
      const [left, top] = screen(10, 30);
      await soon(async () => {
        const made = await lookAt(page);
        return Math.max(
          ...[made.left - left, made.top - top, made.width - 30 * size, made.height - 30 * size].map(Math.abs),
        );
      }).toBeLessThan(2);
    });

    test("a reload catches up in mid-run, Stop stops, and the run reopens after a restart", async () => {
      let release = () => {};
      const released = new Promise((resolve) => {
        release = resolve;
      });
      const mean = (day) => call("calc_batch_image_mean", { file_list: [`MOD13A1_NDVI_2016_${day}.tif`] });
      const model = await scriptedModel([mean("001"), () => released.then(() => mean("193")), () => {}]);
      const { app, page, ask, press } = await open({ data: MODIS, flags: withModel(model) });
      const done = () => page.locator(".step .done-icon").count();
      await ask("How green is it?");
      await soon(done).toBe(1);
      await page.reload();
      await soon(done).toBe(1);
      release();
      await soon(done).toBe(2);
      await press("Stop");
      await page.getByText("Stopped.").waitFor();

      await app.stop("SIGKILL");
      const again = await serve({ data: MODIS, out: app.out });
      onTestFinished(() => again.stop());
      await page.goto(again.url);
      await page.getByRole("tab", { name: "Ask" }).press("ArrowLeft");
      await page.getByRole("button", { name: /How green is it\?/ }).click();
      await soon(done).toBe(2);
      await press("Replay");
      await page.getByText("Reproduced").waitFor();
    });
  });

  test("markup in a file's name, a zone or a reply stays text, and so does a formula in an exported CSV", async () => {
    const [data, markup] = [scratch(), "<img src=x onerror=alert>"];
    const place = { geotransform: [10, 1, 0, 50, 0, -1], crs: { epsg: 4326 } };
    const files = [];
    for (const date of ["2024-01-01", "2024-02-01"])
      files.push(await makeRaster(join(data, `=1+1 ${markup} ${date}.tif`), [[1.5, 2, 3, 4]], { width: 2, place }));
    const geometry = {
      type: "Polygon",
      coordinates: [
        [
          [10, 48],
          [12, 48],
          [12, 50],
          [10, 50],
          [10, 48],
        ],
      ],
    };
    files.push(join(data, "zones.geojson"));
    writeFileSync(files[2], JSON.stringify({ type: "Feature", properties: { name: `Zone ${markup}` }, geometry }));
    const { page, ask, press } = await open({
      data: scratch(),
      flags: withModel(await scriptedModel([{ text: `Reply ${markup}` }])),
    });
    await page.getByText("No rasters in this folder").waitFor();
    await page.getByRole("tab", { name: "Data" }).click();
    await page.getByLabel("Add files").setInputFiles(files);
    await page.locator(".layer", { hasText: "zones.geojson" }).waitFor();
    expect(await page.locator(".dataset h2").first().innerText()).toContain(markup);
    await soon(async () => {
      await page.getByRole("application").press("Enter");
      return page.locator(".pixel dd").allInnerTexts();
    }).toEqual([`Zone ${markup}`]);

    const [download] = await Promise.all([page.waitForEvent("download"), press("CSV")]);
    expect(readFileSync(await download.path(), "utf8").split("\r\n")[1]).toMatch(/^"?'=1\+1 <img/);
    await page.getByRole("tab", { name: "Ask" }).click();
    await ask(`Question ${markup}`);
    expect(await page.locator(".answer").innerText()).toBe(`Reply ${markup}`);
    expect(await page.locator("img[src=x]").count()).toBe(0);
  });
});

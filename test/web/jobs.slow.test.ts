// Whole jobs in a browser. The true values are NumPy's, on GDAL's reading of the same files.

import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { describeInChromium, soon, withModel } from "../support/browser.ts";
import { lettering } from "../support/figures.ts";
import { describeShared, makeRaster, SHARED, scratch } from "../support/files.ts";
import { scriptedModel } from "../support/model-server.ts";
import { describeWithWeights } from "../support/vision.ts";
import { serve } from "../support/web.ts";

const sample = (...names) => join(SHARED, "samples", ...names);
const OLINDA = sample("landsat7-olinda-zones");
/** A pixel of the district Ouro Preto, with its fourth band and its height, and the district's mean NDVI. */
const OURO_PRETO = { place: [220.5, 200.5], band4: 83, height: 25, pixels: 3712, ndvi: 0.005175442866891793 };
const FLOOD = { pixels: 68881, wet: [300.5, 241.5], dry: [241.5, 270.5] };
const WATER = [0, 168, 255];

const rowsIn = (csv) => parse(csv, { columns: true, bom: true });
const saveTable = ({ page, saved }) => saved(() => page.getByRole("link", { name: "Save CSV" }).first().click());
async function saveMap({ press, saved }) {
  await press("Save map");
  return (await saved(() => press("Save as SVG"))).toString();
}
const readings = (page) => page.locator(".pixel .reading").allInnerTexts();

describeInChromium("jobs in the web app", (open) => {
  describeShared("on real data", () => {
    test("from a dropped image and shapefile to a table and a map of districts, across a restart", async () => {
      const user = await open({ data: scratch() });
      const { app, page, drop, form, run, press, layers } = user;
      await page.getByText("No rasters in this folder").waitFor();
      await drop([join(OLINDA, "L7_ETMs.tif"), join(OLINDA, "olinda_dem_utm25s.tif")]);
      await soon(layers).toEqual(["L7_ETMs.tif"]);
      await drop(["shp", "shx", "dbf", "prj"].map((ending) => join(OLINDA, `olinda1.${ending}`)));
      await soon(layers).toEqual(["olinda1.shp", "L7_ETMs.tif"]);
      await press("Remove olinda1.shp");

      await form("spectral_index", { scene_path: "L7_ETMs.tif", index: '"NDVI"' });
      for (const [row, name, number] of [
        [1, "red", "3"],
        [2, "nir", "4"],
      ]) {
        await page.getByLabel(`Name of band ${row}`).selectOption(name);
        await page.locator(`select[aria-label="Number of band ${row}"]`).selectOption(number);
      }
      await page.locator("#field-output_path").fill("ndvi.tif");
      await run();
      await soon(layers).toEqual(["NDVI", "L7_ETMs.tif"]);
      await page.getByText("Style · ndvi.tif").click();
      // On the way, the lower end lies above the upper.
      await page.getByLabel("Lowest value").fill("0.7");
      await page.getByLabel("Highest value").fill("0.9");

      await form("zonal_statistics", { raster_path: "ndvi.tif", zones_path: "olinda1.shp" });
      await run();
      expect(rowsIn(await saveTable(user))).toHaveLength(470);
      await press("Show more");
      await soon(() => page.locator(".result tbody tr").count()).toBe(470);
      await press("Remove NDVI, mean, by zone");
      await page.goBack();
      expect(await page.locator("#field-raster_path").inputValue()).toBe("ndvi.tif");
      await page.locator("#field-raster_path").fill("$r1");
      await page.locator("select#field-group_by").selectOption("NM_BAIR");
      await run();
      const district = rowsIn(await saveTable(user)).find(({ zone }) => zone === "Ouro Preto");
      expect([district.count, district.mean].map(Number)).toEqual([
        OURO_PRETO.pixels,
        expect.closeTo(OURO_PRETO.ndvi, 7),
      ]);
      const all = ["NDVI, mean, by NM_BAIR", "NDVI", "L7_ETMs.tif"];
      await soon(layers).toEqual(all);
      const figure = await saveMap(user);
      expect(lettering(figure)).toEqual(expect.arrayContaining(["Ouro Preto", "Peixinhos", "34.86°W"]));
      const fill = /<title>Ouro Preto:.*?<g fill="#(\w+)"/.exec(figure)[1];
      const place = (await user.screenOf(349, 352))(...OURO_PRETO.place);
      await soon(() => user.colourAt(place)).toEqual([...Buffer.from(fill, "hex")]);

      await page.mouse.click(...place);
      await press("Use as area");
      const answer = await user.query("ndvi.mean(space)");
      expect(await answer.locator(".scope").innerText()).toContain("Ouro Preto");
      expect(Number(await answer.locator("output").innerText())).toBeCloseTo(OURO_PRETO.ndvi, 7);
      await press("Remove ndvi.tif");
      await page.getByLabel("Query", { exact: true }).fill("ndvi.ma");
      await page.keyboard.press("Tab");
      await page.waitForResponse((reply) => reply.request().postData()?.includes("ndvi.max("));

      await app.stop("SIGKILL");
      const again = await serve({ data: scratch(), out: app.out });
      onTestFinished(() => again.stop());
      await page.goto(again.url);
      await soon(layers).toEqual(all);
      expect(await page.locator(".legend").nth(1).innerText()).toMatch(/≤ 0.7\s+≥ 0.9/);
      expect(await page.getByLabel("Query", { exact: true }).inputValue()).toBe("ndvi.max(");
      expect(Number(await (await user.query("$r1.count(space)")).locator("output").innerText())).toBe(
        OURO_PRETO.pixels,
      );
    });

    test("a DEM in another CRS lies over its image, and each value stands under its own name", async () => {
      const { page, drawn, screenOf, colourAt, layers } = await open({ data: OLINDA });
      await drawn();
      const place = (await screenOf(349, 352))(...OURO_PRETO.place);
      await page.getByText("Style").click();
      await page.getByLabel("Colours").selectOption({ label: "One band" });
      await page.getByLabel("Band", { exact: true }).selectOption({ label: "Band 4" });
      await soon(layers).toEqual(["Band 4 of L7_ETMs.tif"]);
      await page.getByLabel("Add a layer").selectOption({ label: "olinda_dem_utm25s.tif" });
      await soon(layers).toHaveLength(2);
      await page.mouse.click(...place);
      await soon(() => readings(page)).toEqual([
        expect.stringMatching(`^olinda_dem_utm25s.tif\\s+${OURO_PRETO.height}\\s`),
        expect.stringMatching(`^Band 4 of L7_ETMs.tif\\s+${OURO_PRETO.band4}\\s`),
      ]);
      const card = await page.locator(".layers").evaluate((each) => each.scrollWidth - each.clientWidth);
      expect(card).toBe(0);
      const beside = [place[0] + 30, place[1]];
      await drawn();
      const [over, ground] = [await colourAt(beside), await colourAt([place[0], 795])];
      await page.locator(".layer").first().getByText("Style").click();
      await page.getByLabel("Opacity").first().fill("0");
      await soon(async () => [over, ground].map(String).includes(String(await colourAt(beside)))).toBe(false);
    });

    test("a scene opens in natural colour, stretched on its clear ground", async () => {
      const { page, drawn, screenOf, colourAt } = await open({ data: sample("landsat8-c2l2-colombia") });
      await drawn();
      expect(await page.locator(".layer").innerText()).toContain("Natural colour");
      const forest = (await screenOf(512 * 444.785, 512 * 453.574))(203.5 * 444.785, 204.5 * 453.574);
      await soon(async () => {
        const [red, green, blue] = await colourAt(forest);
        return green > 50 && green > red && red > blue;
      }).toBe(true);
      await page.getByText("Style").click();
      await page.getByLabel("Colours").selectOption({ label: "False colour" });
      await soon(async () => {
        const [red, green] = await colourAt(forest);
        return red > 3 * green;
      }).toBe(true);
    });

    test("a flood lies over its image, and its mask feeds the next form", async () => {
      const user = await open({ data: sample("sentinel1-flood-spain") });
      const { page, colourAt, layers } = user;
      await user.drawn();
      const screen = await user.screenOf(512, 512);
      const dry = await colourAt(screen(...FLOOD.dry));
      await user.query("vv < -13.8");
      await soon(() => colourAt(screen(...FLOOD.wet))).toEqual(WATER);
      expect(await colourAt(screen(...FLOOD.dry))).toEqual(dry);
      await page.getByText("Style").first().click();
      await page.getByLabel("Name of class 1").fill("Flooded");
      const figure = await saveMap(user);
      expect([lettering(figure).includes("Flooded"), figure.match(/<image/g).length]).toEqual([true, 2]);

      await user.tab("Tools");
      for (const [word, tool] of Object.entries({
        trees: "count_objects",
        district: "zonal_statistics",
        flood: "class_areas",
      })) {
        await page.getByLabel("Search the tools").fill(word);
        await page.getByRole("button", { name: new RegExp(`^${tool} `) }).waitFor();
      }
      await user.form("class_areas", { raster_path: "query.tif" });
      await user.run();
      expect(rowsIn(await saveTable(user))[1]).toMatchObject({ class: "1", pixels: String(FLOOD.pixels) });
      expect(await layers()).toEqual(["vv < -13.8", "Colour image"]);
    });

    test("an answer's map is of its date and its chart of its quantity; a refusal keeps the question", async () => {
      const { page, ask, finish, press, tab } = await open({ data: sample("modis-ndvi-2016") });
      const chart = async (turn) =>
        lettering(
          await (await fetch(new URL(await turn.locator("figure img").getAttribute("src"), page.url()))).text(),
        );
      await finish(() => page.locator(".example").first().click());
      expect(await page.evaluate(() => document.activeElement.tagName)).not.toBe("BODY");
      const greenest = await finish(() => ask("On which date was the mean NDVI highest?"));
      await soon(() => page.locator(".dates strong").innerText()).toBe("2016-07-27");
      expect(await chart(greenest)).toContain("NDVI, by date");
      await page.getByLabel("The answer's query").fill("(ndvi > 0.5).share(space)");
      expect(await chart(await finish(() => press("Run the query")))).toContain("Share of the area, by date");

      await page.getByRole("application").press("Enter");
      await soon(() => page.locator(".pixel figcaption span").allInnerTexts()).toEqual(
        expect.arrayContaining([expect.stringMatching(/^ndvi > 0.5 by date/), expect.stringMatching(/^NDVI by date/)]),
      );
      await press("Compare");
      const [map, handle] = [await page.locator(".map").boundingBox(), await page.getByLabel("Swipe").inputValue()];
      expect((handle / 100) * map.width).toBeCloseTo((map.width - 284) / 2, -1);

      const question = "Who knows the highest mean NDVI?";
      const refusal = await finish(() => ask(question));
      expect(await refusal.innerText()).not.toMatch(/--(model|data)/);
      expect(await page.getByLabel("Question").inputValue()).toBe(question);
      const reading = refusal.locator(".example").first();
      const query = await reading.locator(".code").innerText();
      expect(await (await finish(() => reading.click())).getByLabel("The answer's query").inputValue()).toBe(query);
      await tab("Runs");
      await page.getByLabel("Search the runs").fill("highest? 2016-07-27");
      await soon(() => page.locator(".item").allInnerTexts()).toEqual([expect.stringContaining("modis-ndvi-2016")]);
    });

    describeWithWeights("with a network", () => {
      test("boxes drawn as examples stay in place within an area, and what is counted shows on its image", async () => {
        const data = scratch();
        cpSync(sample("aerial-neon-trees", "OSBS_029.tif"), join(data, "trees.tif"));
        await makeRaster(join(data, "another.tif"), [[1, 2]]);
        const { app, page, form, press, drag, run, layers, screenOf } = await open({ data });
        await form("count_objects", { image_path: "trees.tif" });
        await press("Draw boxes on the map");
        await soon(layers).toEqual(["trees.tif", "another.tif"]);
        await press("Fit");
        const screen = await screenOf(400, 400);
        const examples = [
          [203, 67, 227, 90],
          [256, 99, 288, 140],
        ];
        for (const [left, top, right, bottom] of examples) await drag(screen(left, top), screen(right, bottom));
        await press("Draw area");
        await drag(screen(160, 30), screen(340, 200));
        await page.getByText("Only the drawn area is used").waitFor();
        await run();
        await soon(layers).toEqual(["Found by count_objects", "trees.tif", "trees.tif", "another.tif"]);
        const [{ id }] = await app.get("runs");
        const step = (await app.get(`runs/${id}`)).turns[0].steps.at(-1);
        expect(step.args.example_boxes).toEqual(examples);
        const { features } = await app.get(`runs/${id}/boxes/${step.id}`, { on: join(data, "trees.tif") });
        expect(features).toHaveLength(step.outcome.value.count);
        // The middle of the second example is inside a box that was found.
        await soon(async () => {
          await page.mouse.click(...screen(272, 120));
          return page.locator(".pixel dt").allInnerTexts();
        }).toEqual(["box"]);
      });
    });
  });

  test("dropped files are each added or named as skipped, a folder is new data, and a damaged file is replaced", async () => {
    const [data, desktop] = [scratch(), scratch()];
    const [a, b, c] = await Promise.all([..."abc"].map((name) => makeRaster(join(desktop, `${name}.tif`), [[1.5, 2]])));
    cpSync(a, join(data, "a.tif"));
    const { app, page, drop, tab, drawn, press } = await open({ data });
    const [news, listed] = [
      () => page.getByRole("status").allInnerTexts(),
      () => page.locator(".dataset h2").allInnerTexts(),
    ];
    await drawn();
    await tab("Data");
    await drop([a, b, c]);
    await soon(news).toContainEqual("Added 2 files. Skipped 1:\na.tif is here already.");
    await soon(listed).toEqual(["a.tif", "b.tif", "c.tif"]);
    expect(readdirSync(data)).toEqual(["a.tif"]);

    const zipped = join(desktop, "wards.zip");
    writeFileSync(zipped, zipSync({ "wards.shp": new Uint8Array(100) }));
    await drop([zipped]);
    await soon(listed).toContain("wards.zip");
    expect(await page.getByLabel("Data folder").inputValue()).toBe(data);

    const folder = join(desktop, "survey");
    mkdirSync(join(folder, "north"), { recursive: true });
    cpSync(b, join(folder, "north", "b.tif"));
    writeFileSync(join(folder, "c.tif"), readFileSync(c).subarray(0, 20));
    await drop([folder]);
    await soon(listed).toEqual(["b.tif"]);
    expect(await page.getByLabel("Data folder").inputValue()).toBe(join(app.out, "uploads", "survey"));
    await drop([c]);
    await soon(async () => (await listed()).sort()).toEqual(["b.tif", "c.tif"]);
    await makeRaster(c, [[7, 8]]);
    await drop([c]);
    await press("Replace");
    await soon(() => readFileSync(join(app.out, "uploads", "survey", "c.tif"))).toEqual(readFileSync(c));
  });

  test("polygons drawn on the map train a classifier, whose classes show by name", async () => {
    const data = scratch();
    const halves = (west, east) =>
      Array.from({ length: 400 }, (_, cell) => (cell % 20 < 10 ? west : east) + (cell % 7));
    await makeRaster(join(data, "image.tif"), [halves(10, 90), halves(80, 20)], { width: 20 });
    const { page, form, press, run, drawn, screenOf, query } = await open({ data });
    await drawn();
    const screen = await screenOf(20, 20);
    await form("classify_pixels", { bands: "image.tif" });
    await press("Draw polygons on the map");
    for (const [name, left] of Object.entries({ lake: 1, field: 12 })) {
      await page.getByLabel("Class to draw").fill(name);
      for (const [x, y] of [
        [0, 3],
        [6, 3],
        [6, 12],
        [0, 12],
        [0, 3],
      ])
        await page.mouse.click(...screen(left + x, y));
      await press(`${name}: 1 polygon`);
    }
    await run();
    await soon(async () => (await page.locator(".classes li").allInnerTexts()).sort()).toEqual(["field", "lake"]);
    await page.mouse.click(...screen(2.5, 18.5));
    await soon(async () => (await readings(page))[0]).toMatch(/lake \(\d\)/);

    await press("Close the pixel");
    await press("Polygon");
    for (const corner of [
      [0, 0.2],
      [9.4, 0.2],
      [0, 9.6],
      [0, 0.2],
    ])
      await page.mouse.click(...screen(...corner));
    await page.getByText("Only the drawn area is used").waitFor();
    expect(await (await query('files("image.tif", band=1).count(space)')).locator("output").innerText()).toBe("45");
  });

  test("on a phone the question box is in sight, Markdown is formatted, and the map returns with the server", async () => {
    const data = scratch();
    await makeRaster(join(data, "a.tif"), [[1.5, 2, 3, 4]], { width: 2 });
    const model = await scriptedModel([{ text: "It is **green**:\n\n- one\n- two *.tif and b*.tif" }]);
    const settings = { data, flags: withModel(model), env: { DEEPSEEK_API_KEY: "a-key-that-is-never-sent" } };
    const { app, page, ask, drawn, colourAt } = await open({ ...settings, viewport: { width: 390, height: 740 } });
    const box = await page.getByLabel("Question").boundingBox();
    expect(box.y + box.height).toBeLessThan(740);
    const models = await page.getByLabel("Model").locator("option").allInnerTexts();
    expect(models).toEqual(["compatible:m", "No model", "deepseek: …", "Add a model…"]);
    await ask("Is it green?");
    expect(await page.locator(".answer strong").innerText()).toBe("green");
    expect(await page.locator(".answer li").allInnerTexts()).toEqual(["one", "two *.tif and b*.tif"]);

    await drawn();
    const [place, before] = [[230, 220], await colourAt([230, 220])];
    await app.stop("SIGKILL");
    await page.getByText("Layers").click();
    await page.getByText("Style").click();
    await page.getByLabel("Colour ramp").selectOption("Reds");
    await page.getByText("Layers").click();
    await page.getByText("The server does not answer").waitFor();
    const blank = await colourAt(place);
    const again = await serve({ data, out: app.out, flags: ["--port", new URL(app.url).port] });
    onTestFinished(() => again.stop());
    await soon(async () => [before, blank].map(String).includes(String(await colourAt(place)))).toBe(false);
    expect(await page.getByRole("alert").count()).toBe(0);
  });
});

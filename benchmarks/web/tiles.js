// Times the web app's map on a full scene, in Chromium. Run `npm run build` first. docs/web-app.md has the method.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import { CHROMIUM, launchChromium } from "../../test/support/chromium.js";
import { startServer } from "./server.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FOLDER = join(ROOT, ".bench", "web");
const [SIDE, REPEATS, ZOOMS, PANS] = [7800, 5, 5, 4];
const TARGETS = { firstView: 2000, tile: 100 };
const LANDSAT = ["SR_B2", "SR_B3", "SR_B4", "QA_PIXEL"].map(
  (band) => `LC08_L2SP_190028_20240715_20240722_02_T1_${band}.TIF`,
);
const LAYOUTS = {
  "deflate-tiles": { compression: "deflate", tile: true },
  "lzw-strips": { compression: "lzw", tileHeight: 16 },
  "landsat-in-colour": { compression: "deflate", tile: true, names: LANDSAT },
  "landsat-with-overviews": {
    compression: "deflate",
    tile: true,
    pyramid: true,
    names: LANDSAT,
  },
};
/** Landsat's flags. */
const [CLEAR, CLOUD] = [21824, 22280];

/** Smooth fields with sensor-like noise, so that the file compresses about as little as a real band. */
async function makeBand(folder, name, layout) {
  const path = join(folder, name);
  if (existsSync(path)) return;
  const pixels = new Uint16Array(SIDE * SIDE);
  const wave = Float32Array.from({ length: 2 * SIDE }, (_, at) => Math.sin(at / 310) + 0.5 * Math.sin(at / 47));
  for (let cell = 0, noise = 1; cell < pixels.length; cell++) {
    const [x, y] = [cell % SIDE, Math.floor(cell / SIDE)];
    noise = (Math.imul(noise, 1664525) + 1013904223) >>> 0;
    const ground = wave[x] * wave[y] + wave[x + y];
    pixels[cell] = name.includes("QA_") ? (ground > 1 ? CLOUD : CLEAR) : 16000 + 2000 * ground + (noise >>> 23);
  }
  mkdirSync(folder, { recursive: true });
  const image = sharp(pixels, { raw: { width: SIDE, height: SIDE, channels: 1 } }).toColourspace("grey16");
  await image.tiff({ predictor: "horizontal", ...layout }).toFile(`${path}.partial`);
  renameSync(`${path}.partial`, path);
}

/** Resolves, with the page's clock, once the map has its tiles and has painted them. */
async function drawn(page) {
  const isDrawn = () =>
    document.querySelector('.map-pane[aria-busy="false"] .raster canvas') &&
    performance.getEntriesByType("resource").some(({ name }) => name.includes("/tiles/")) &&
    performance.now();
  return (await page.waitForFunction(isDrawn)).jsonValue();
}

async function visit(browser, folder) {
  // A view that was saved would spare the next visit some work.
  rmSync(join(FOLDER, "out"), { recursive: true, force: true });
  const server = await startServer(folder, join(FOLDER, "out"));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  try {
    const idle = await server.usage();
    await page.goto(server.url);
    const firstView = await drawn(page);
    const viewed = await server.usage();
    await page.evaluate(() => {
      performance.clearResourceTimings();
      performance.setResourceTimingBufferSize(10_000);
    });
    const pans = Array.from({ length: PANS }, () => "ArrowRight");
    for (const key of Array.from({ length: ZOOMS }, () => ["+", ...pans]).flat()) {
      await page.getByRole("application").press(key);
      await page.waitForTimeout(300); // The map's animation.
      await page.waitForSelector('.map-pane[aria-busy="false"]');
    }
    const requests = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.toJSON()));
    const tiles = requests.filter(({ name }) => name.includes("/tiles/"));
    if (tiles.length === 0 || tiles.some(({ responseStatus }) => responseStatus !== 200))
      throw new Error("A tile failed.");
    const work = { view: viewed.cpu - idle.cpu, tile: ((await server.usage()).cpu - viewed.cpu) / tiles.length };
    return { firstView, work, tiles: tiles.map(({ duration }) => duration) };
  } finally {
    await page.close();
    await server.stop();
  }
}

const quantile = (values, share) =>
  Math.round(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]);

if (!CHROMIUM) throw new Error("The benchmark needs Chromium on the path, or named by EARTH_AGENT_CHROMIUM.");
console.log(`${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Node ${process.version}`);
const browser = await launchChromium();
for (const [name, { names = ["scene.tif"], ...layout }] of Object.entries(LAYOUTS)) {
  for (const file of names) await makeBand(join(FOLDER, name), file, layout);
  const visits = [];
  for (let repeat = 0; repeat < Number(process.argv[2] ?? REPEATS); repeat++)
    visits.push(await visit(browser, join(FOLDER, name)));
  const [views, tiles] = [visits.map(({ firstView }) => firstView), visits.flatMap((each) => each.tiles)];
  const verdict = (values, target) =>
    `${quantile(values, 0.5)} ms (target ${target}: ${quantile(values, 0.5) <= target ? "met" : "MISSED"})`;
  console.log(
    `${name}: first view ${verdict(views, TARGETS.firstView)}, from ${quantile(views, 0)} to ${quantile(views, 1)} ms`,
  );
  console.log(
    `${name}: later tiles ${verdict(tiles, TARGETS.tile)}, 95th percentile ${quantile(tiles, 0.95)} ms, ${tiles.length} tiles`,
  );
  const cpu = (part) =>
    quantile(
      visits.map(({ work }) => work[part]),
      0.5,
    );
  console.log(
    `${name}: the server's processor time is ${cpu("view")} ms for the first view, and ${cpu("tile")} ms a later tile`,
  );
}
await browser.close();

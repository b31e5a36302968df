// The web server's memory over many runs. Run `npm run build` first. docs/web-app.md has the method.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { startServer } from "./server.js";

const RUNS = Number(process.argv[2] ?? 2000);
const READINGS = 8;

const root = mkdtempSync(join(tmpdir(), "earth-agent-memory-"));
const folder = join(root, "data");
mkdirSync(folder);
for (const month of [1, 2]) {
  const pixels = Uint8Array.from({ length: 64 * 64 }, (_, cell) => (month * cell) % 251);
  await sharp(pixels, { raw: { width: 64, height: 64, channels: 1 } })
    .toColourspace("b-w")
    .tiff({ compression: "deflate" })
    .toFile(join(folder, `level_2020-0${month}-01.tif`));
}

const { url, usage, stop } = await startServer(folder, join(root, "out"));

/** Each differs from the last, so that no cache can stand in for a bound. */
const CALLS = [
  (n) => ({ tool: "query", args: { expression: `(files("*.tif") > ${n / 10}).share(space)` } }),
  (n) => ({ tool: "query", args: { expression: `files("*.tif").mean(time) + ${n}` } }),
  (n) => ({ tool: "calc_batch_image_mean", args: { file_list: `$r${n}` } }),
  (n) => ({ tool: "threshold_segmentation", args: { input_image_path: "level_2020-01-01.tif", threshold: n % 251 } }),
];

try {
  console.log("runs  heap MB  resident MB  CPU s");
  for (let made = 0; made < RUNS; made++) {
    const body = JSON.stringify({ folder, ...CALLS[made % CALLS.length](made) });
    const { id } = await (await fetch(`${url}api/runs/call`, { method: "POST", body })).json();
    const updates = await (await fetch(`${url}api/runs/${id}/updates`)).text();
    if (!updates.includes('"status":"answered"')) throw new Error(`A run failed: ${updates}`);
    await (await fetch(`${url}api/runs/${id}/contents`)).text();
    if ((made + 1) % Math.ceil(RUNS / READINGS) > 0) continue;
    const { heapUsed, rss, cpu } = await usage(true);
    console.log([made + 1, ...[heapUsed / 1e6, rss / 1e6, cpu / 1e3].map((value) => value.toFixed(1))].join("  "));
  }
} finally {
  await stop();
  rmSync(root, { recursive: true });
}

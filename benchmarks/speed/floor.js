// The least that a job can take: a process that reads and decodes the files on all cores, and computes nothing.
import { availableParallelism } from "node:os";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { planWindows } from "../../src/engine/windows.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readWindow } from "../../src/raster/read.ts";

const threads = availableParallelism();
const { share, paths } = isMainThread ? { share: 0, paths: process.argv.slice(2) } : workerData;
for (let other = 1; isMainThread && other < threads; other++)
  new Worker(new URL(import.meta.url), { workerData: { share: other, paths } });

const mine = (items) => items.filter((_, index) => index % threads === share);
const byFile = paths.length >= 4 * threads;
const buffer = new Uint8Array(16 << 20);
for (const path of byFile ? mine(paths) : paths) {
  const { layout } = await openRaster(path);
  const { windows } = planWindows(layout, { layouts: [layout], bytesPerPixel: 8 });
  for (const window of byFile ? windows : mine(windows)) await readWindow(layout, window, [{ band: 0, bytes: buffer }]);
}

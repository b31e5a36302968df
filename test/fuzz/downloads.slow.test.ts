import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "vitest";
import { tarOf, zipOf } from "../support/archives.ts";
import { ROOT, scratch } from "../support/files.ts";
import { expectCleanFuzz } from "../support/fuzz.ts";
import { KML } from "../support/written-by-hand.ts";

test("archives, KML and ASCII grids give a result or a clean error", () => {
  const tiff = { "in/a.tif": readFileSync(join(ROOT, "test", "golden", "inputs", "qa.tif")) };
  const files = {
    "b.zip": zipOf(tiff),
    "c.tar": tarOf(tiff),
    "d.tgz": gzipSync(tarOf(tiff)),
    "e.kml": KML,
    "f.kmz": zipOf({ "doc.kml": Buffer.from(KML) }),
    "g.asc": "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2 -9\n4.5 5 6\n",
  };
  const folder = scratch();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  expectCleanFuzz(150, ...Object.keys(files).map((name) => join(folder, name)));
});

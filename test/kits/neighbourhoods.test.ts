import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/collections.ts";
import { Engine } from "../../src/engine/engine.ts";
import { readJson } from "../support/files.ts";
import { expectClose, randomNumbers, workbench } from "../support/tools.ts";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
const PLAIN = {
  sum,
  mean,
  min: (values) => Math.min(...values),
  max: (values) => Math.max(...values),
  std: (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2))),
  median: (values) =>
    mean([(values.length - 1) >> 1, values.length >> 1].map((at) => values.toSorted((a, b) => a - b)[at])),
};

/** Windows of 16 pixels, so that every image has seams. */
const bench = () => workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
const image = fc.record({
  width: fc.integer({ min: 1, max: 40 }),
  height: fc.integer({ min: 1, max: 40 }),
  seed: fc.nat(),
});

function pixelsOf({ width, height, seed }, draw) {
  const random = randomNumbers(seed + 1e6);
  return range(width * height).map(() => (random() < 0.1 ? Number.NaN : Math.fround(draw(random))));
}

test.for(Object.keys(PLAIN))("a focal %s is that of each square's valid pixels", (statistic) =>
  fc.assert(
    fc.asyncProperty(image, fc.integer({ min: 1, max: 6 }), fc.constantFrom(0, 1e6), async (size, halo, level) => {
      const [{ put, bands }, { width, height }] = [bench(), size];
      const values = pixelsOf(size, (random) => level + Math.round(40 * random()) / 4);
      await put("x.tif", values, { width });
      const near = (at, length) => range(length).filter((other) => Math.abs(other - at) <= halo);
      const wanted = values.map((own, at) => {
        const square = near(Math.floor(at / width), height).flatMap((row) =>
          near(at % width, width).map((column) => values[row * width + column]),
        );
        return Number.isNaN(own) ? own : PLAIN[statistic](square.filter(Number.isFinite));
      });
      expectClose(await bands("focal_filter", { raster_path: "x.tif", statistic, size: 2 * halo + 1 }), wanted, 1e-6);
    }),
    { seed: 3, numRuns: 6 },
  ),
);

/** Numbers the patches of 1 in reading order, by flooding each. */
function flooded(values, width, diagonal) {
  const labels = values.map((value) => (value === 1 ? -1 : value));
  let count = 0;
  for (const start of labels.keys()) {
    if (labels[start] !== -1) continue;
    const open = new Set([start]);
    count++;
    for (const at of open) {
      labels[at] = count;
      for (const dx of [-1, 0, 1].filter((step) => (at % width) + step >= 0 && (at % width) + step < width))
        for (const dy of [-1, 0, 1])
          if ((diagonal || !dx || !dy) && labels[at + dy * width + dx] === -1) open.add(at + dy * width + dx);
    }
  }
  return { labels, count };
}

test("patches and their outlines are those that flooding finds", () =>
  fc.assert(
    fc.asyncProperty(image, fc.boolean(), async (size, diagonal) => {
      const { put, bands, call } = bench();
      const values = [1, ...pixelsOf(size, (random) => +(random() < 0.6)).slice(1)];
      await put("x.tif", values, { width: size.width });
      const [labels] = await bands("connected_components", { raster_path: "x.tif", diagonal });
      const valid = (list) => list.filter((_, at) => !Number.isNaN(values[at]));
      expect(valid(labels)).toEqual(valid(flooded(values, size.width, diagonal).labels));
      const { outputs } = await call("polygonize", { raster_path: "x.tif", values: [1] });
      expect(readJson(outputs[0]).features).toHaveLength(flooded(values, size.width, false).count);
      const back = await call("query", {
        expression: `files("x.tif").within(zones(${JSON.stringify(outputs[0])})).count(space)`,
      });
      expect(back.value).toBe(values.filter((value) => value === 1).length);
    }),
    { seed: 5, numRuns: 15 },
  ));

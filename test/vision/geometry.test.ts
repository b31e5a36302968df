import fc from "fast-check";
import { expect, test } from "vitest";
import { overlap, uprightOf } from "../../src/vision/boxes.ts";
import { fittedBox, placeIn } from "../../src/vision/object-masks.ts";

test("the box fitted to an outline is the rectangle that it holds, at any angle", () => {
  const side = fc.integer({ min: 20, max: 60 });
  const property = fc.property(side, side, fc.integer({ min: 0, max: 179 }), (width, height, degrees) => {
    const box = { cx: 50, cy: 60, width, height, angle: (degrees * Math.PI) / 180 };
    const outline = { ...uprightOf(box), holds: (x, y) => placeIn(box, x + 0.5, y + 0.5).inside };
    expect(overlap(fittedBox(outline), box)).toBeGreaterThan(0.88);
  });
  fc.assert(property, { seed: 16, numRuns: 30 });
});

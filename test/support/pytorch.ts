import { join } from "node:path";
import { expect } from "vitest";
import { readJson } from "./files.ts";

export const RECORDED = join(import.meta.dirname, "..", "networks");
export const PYTORCH = readJson(join(RECORDED, "pytorch.json"));
export const QUIET = { work() {} };

/** The colours that a model normalises into the `pixels` of record.py. */
export function syntheticView({ size, mean, std }, width = size, height = size) {
  const planes = Float32Array.from({ length: 4 * width * height }, (_, i) => {
    const [x, y, channel] = [i % width, Math.floor(i / width) % height, Math.floor(i / width / height)];
    const value = 0.5 * Math.sin(x / 9 + y / (5 + channel)) + ((Math.floor(x / 150) + Math.floor(y / 200)) % 2) - 0.5;
    return channel < 3 ? value * std[channel] + mean[channel] : 1;
  });
  return { width, height, planes };
}

/** Holds values to the sample that record.py took of them, within a thousandth of its largest. */
export function expectRecorded(values, recorded) {
  const errors = recorded.map((wanted, i) => Math.abs(values[(i * 104_729) % values.length] - wanted));
  expect(Math.max(...errors)).toBeLessThan(1e-3 * Math.max(...recorded.map(Math.abs)));
}

import { join } from "node:path";
import { expect } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { makeRaster, readRaster, scratch } from "./files.ts";

/** A toolbox over an empty data folder, with ways to fill that and to call tools that must succeed. */
export function workbench({ data = scratch(), profile = "standard", engine = new Engine({ workers: 0 }) } = {}) {
  const out = scratch();
  const toolbox = openToolbox({ data: [data], out, profile, engine });
  const call = async (tool, args) => {
    const outcome = await toolbox.call(tool, args);
    expect(outcome.error, `${tool}: ${outcome.error?.message}`).toBeUndefined();
    return outcome;
  };
  return {
    data,
    out,
    toolbox,
    call,
    /** Writes one band, or a list of bands. */
    put: (name, values, options) => makeRaster(join(data, name), Array.isArray(values[0]) ? values : [values], options),
    /** The bands that a call writes. */
    bands: async (tool, args) => (await readRaster((await call(tool, args)).outputs[0])).values,
  };
}

/** Compares nested numbers within `tolerance` × (1 + |wanted|), and everything else exactly. */
export function expectClose(got, want, tolerance, label = "") {
  const [actual, wanted] = [got, want].map((value) => [value].flat(3));
  const agrees = (a, b) =>
    Object.is(a, b) ||
    (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= tolerance * (1 + Math.abs(b)));
  expect(actual.length, label).toBe(wanted.length);
  const at = wanted.findIndex((value, index) => !agrees(actual[index], value));
  expect(actual[at], `${label} at ${at}`).toBe(wanted[at]);
}

/** A seeded source of numbers in 0..1. */
export function randomNumbers(seed) {
  let state = (Math.abs(seed) % 2147483646) + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

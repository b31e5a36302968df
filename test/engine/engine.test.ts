import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Computation } from "../../src/engine/computation.ts";
import { Engine } from "../../src/engine/engine.ts";
import { inlineExecutor } from "../../src/engine/executors.ts";
import { storedInput } from "../../src/engine/input.ts";
import { POLICIES } from "../../src/engine/policy.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { decodeLzw } from "../../src/raster/fast-codecs.ts";
import { openRaster } from "../../src/raster/open.ts";
import { SAMPLE_ARRAYS } from "../../src/raster/types.ts";
import { makeRaster, readRaster, scratch } from "../support/files.ts";

const folder = scratch();
const computation = (profile = "standard") => new Computation({ executor: inlineExecutor, policy: POLICIES[profile] });
const inputOf = async (values, type = "float64") =>
  storedInput(await openRaster(await makeRaster(join(folder, "in.tif"), [values], { type })), 0, "none");

async function evaluate(formula, values = [0], profile = "standard") {
  const path = join(folder, "out.tif");
  await computation(profile).write({ inputs: { x: await inputOf(values) }, formula }, path, {
    type: "float64",
    nodata: null,
    bands: [{}],
  });
  return (await readRaster(path)).values[0];
}

describe("formulas", () => {
  test.each([
    ["1 + 2 * x", 7],
    ["-x ^ 2", -9],
    ["2 ** x ** 2", 512],
    ["x - 1 - 1", 1],
    ["12 / x / 2", 2],
    ["not x > 5 and x > 2 or 0", 1],
    ["y = x + 1; z = y * y; z - y", 12],
    ["min(x, 5, 2) + clip(x, 0, 1)", 3],
    ["bits(x + 12, 6) + bits(-x, 4)", 10],
    ["where(x == 3, 1.5e1, .5)", 15],
  ])("%s", async (formula, value) => expect(await evaluate(formula, [3])).toEqual([value]));

  test("an invalid pixel stays invalid under standard, and fails comparisons under earthbench", async () => {
    for (const formula of [
      "x > 0",
      "where(x > 0, 1, 2)",
      "x ^ 0",
      "max(x, 0)",
      "x or 1",
      "clip(1 / (0 * isnan(x)), 0, 1)",
    ]) {
      expect(await evaluate(formula, [Number.NaN]), formula).toEqual([Number.NaN]);
    }
    expect(await evaluate("where(x > 0, 1, 2)", [Number.NaN], "earthbench")).toEqual([2]);
  });

  test.each([
    ["x +", /ends early/],
    ["x $ 2", /"\$" at position 3/],
    ["0 < x < 1", /chains comparisons/],
    ["process.exit(1)", /position/],
    ["constructor(x)", /not a function/],
    ["y", /not defined/],
    ["clip(x)", /Give it 3/],
    [`${"(".repeat(5000)}x`, /nesting/],
  ])("refuses %#", (formula, message) => expect(evaluate(formula)).rejects.toThrow(message));

  test("the vectorised log and exp are as exact as the library's", async () => {
    const near = (want) =>
      Number.isFinite(want)
        ? expect.toSatisfy((got) => Math.abs(got - want) <= 5e-16 * Math.abs(want) + 5e-324)
        : Number.NaN;
    const positive = [
      ...fc.sample(fc.double({ min: 0, noNaN: true }), { seed: 1, numRuns: 2000 }),
      1,
      0.999999,
      5e-324,
      0,
      -1,
    ];
    expect(await evaluate("log(x)", positive)).toEqual(positive.map((x) => near(Math.log(x))));
    const exponents = [...Array.from({ length: 2000 }, (_, i) => (i - 1000) * 0.7537), Number.NaN];
    expect(await evaluate("exp(x)", exponents)).toEqual(exponents.map((x) => near(Math.exp(x))));
  });

  test("any formula gives what plain JavaScript does, pixel by pixel", async () => {
    const finite = (x) => (Number.isFinite(x) ? x : Number.NaN);
    const compare = (test) => (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : Number(test(a, b)));
    const forms = Object.entries({
      "A + B": (a, b) => a + b,
      "A - B": (a, b) => a - b,
      "A * B": (a, b) => a * b,
      "A / B": (a, b) => finite(a / b),
      "A < B": compare((a, b) => a < b),
      "A >= B": compare((a, b) => a >= b),
      "A == B": compare((a, b) => a === b),
      "A != B": compare((a, b) => a !== b),
      "min(A, B)": (a, b) => Math.min(a, b),
      "max(A, B)": (a, b) => Math.max(a, b),
      "sqrt(abs(A))": (a) => Math.sqrt(Math.abs(a)),
      "floor(A) - ceil(B)": (a, b) => Math.floor(a) - Math.ceil(b),
      "isnan(A) + isfinite(B)": (a, b) => Number.isNaN(a) + Number.isFinite(b),
      "where(A, B, C)": (a, b, c) => (Number.isNaN(a) ? a : a === 0 ? c : b),
      "within(A / B, -2, 2.5)": (a, b) => (a / b >= -2 && a / b <= 2.5 ? a / b : Number.NaN),
      // A routine ends a loop, so values must pass through registers. Its result is exact here.
      "A + log(1 + isnan(B) * 0)": (a) => a,
    });
    const step = fc.tuple(fc.constantFrom(...forms), fc.nat(), fc.nat(), fc.nat());
    const values = [-3, -0.5, 0, 0.25, 1, 2, 7, 1e9, Number.NaN];
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 60, size: "max" }), async (steps) => {
      const known = [values, values.map(() => 2), values.map((x) => x - 1)];
      const lines = ["v0 = x", "v1 = 2", "v2 = x - 1"];
      for (const [[form, compute], ...picks] of steps) {
        const args = picks.map((pick) => pick % known.length);
        lines.push(`v${known.length} = ${form.replace(/[ABC]/g, (name) => `v${args["ABC".indexOf(name)]}`)}`);
        known.push(values.map((_, pixel) => compute(...args.map((arg) => known[arg][pixel]))));
      }
      // Every value counts towards the result, and a NaN hides no other.
      const sum = known.map((_, at) => `where(isfinite(v${at}), v${at}, ${at})`).join(" + ");
      const wanted = values.map((_, pixel) =>
        known.reduce((a, v, at) => a + (Number.isFinite(v[pixel]) ? v[pixel] : at), 0),
      );
      expect(await evaluate([...lines, sum].join("; "), values)).toEqual(wanted);
    });
    await fc.assert(property, { seed: 5, numRuns: 80 });
  });

  test("earthbench arithmetic is float32 at every step", async () => {
    const f = Math.fround;
    expect(await evaluate("(x + 0.1) / 3", [0.7], "earthbench")).toEqual([f(f(f(0.7) + f(0.1)) / 3)]);
  });
});

test("percentiles equal those of a sort, for every type", async () => {
  const numbers = fc.array(
    fc.oneof(fc.integer(), fc.integer({ min: -3, max: 3 }), fc.double({ min: -1e30, max: 1e30 })),
    { minLength: 1, maxLength: 60 },
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(SAMPLE_ARRAYS)),
    numbers,
    fc.integer({ min: 0, max: 100 }),
    async (type, values, percent) => {
      const sorted = [...SAMPLE_ARRAYS[type].from(values)].filter(Number.isFinite).sort((a, b) => a - b);
      const rank = ((sorted.length - 1) * percent) / 100;
      const [low, high] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
      const [got] = await computation().percentiles(
        [{ inputs: { x: await inputOf(values, type) }, formula: "x" }],
        [percent],
      );
      expect(got + 0).toBe(low + (high - low) * (rank % 1) + 0);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 120 });
});

test("moments stay accurate far from zero", async () => {
  const values = Array.from({ length: 10_000 }, (_, index) => 1e9 + (index % 2));
  const [{ m2, m4, count }] = await computation().summarize(
    { inputs: { x: await inputOf(values) }, formula: "x" },
    true,
  );
  expect([m2 / count, m4 / count]).toEqual([0.25, 0.0625]);
});

test("random bytes as LZW give bytes or an error, and never harm the next block", () => {
  // The example of the TIFF 6.0 specification, as the codes 256 7 258 8 8 258 6 6 257 of nine bits each.
  const codes = [256, 7, 258, 8, 8, 258, 6, 6, 257].map((code) => code.toString(2).padStart(9, "0")).join("");
  const example = Uint8Array.from(codes.padEnd(88, "0").match(/.{8}/g), (bits) => Number.parseInt(bits, 2));
  const property = fc.property(fc.uint8Array({ maxLength: 300 }), fc.integer({ min: 1, max: 500 }), (bytes, length) => {
    try {
      expect(decodeLzw(bytes, length).length).toBeLessThanOrEqual(length);
    } catch (error) {
      expect(error.message).toBe("invalid LZW code");
    }
    expect([...decodeLzw(example, 9)]).toEqual([7, 7, 7, 8, 8, 7, 7, 6, 6]);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

describe.each([
  ["the calling thread", { workers: 0 }],
  ["worker threads", { workers: 2, inlinePixels: 0 }],
])("on %s", (_, options) => {
  async function setUp() {
    const [data, out] = [scratch(), scratch()];
    await makeRaster(join(data, "a.tif"), [new Float32Array(160 * 160).fill(0.5)], { width: 160 });
    const engine = new Engine({ ...options, windowSide: 16 });
    const toolbox = openToolbox({ data: [data], out, engine });
    return {
      out,
      engine,
      copy: (callOptions) => toolbox.call("radiometric_correction_sr", { input_band_path: "a.tif" }, callOptions),
    };
  }

  test("progress rises to the total", async () => {
    const seen = [];
    await (await setUp()).copy({ onProgress: ({ done, total }) => seen.push(done / total) });
    expect(seen).toEqual(Array.from({ length: 100 }, (_, index) => (index + 1) / 100));
  });

  test("cancelling stops the work, leaves no file, and the engine goes on", async () => {
    const { out, copy } = await setUp();
    const [controller, seen] = [new AbortController(), []];
    const onProgress = (progress) => {
      seen.push(progress);
      controller.abort();
    };
    expect((await copy({ signal: controller.signal, onProgress })).error.code).toBe("cancelled");
    expect(seen.length).toBeLessThan(10);
    expect(readdirSync(out)).toEqual([]);
    expect((await copy()).ok).toBe(true);
  });

  test.runIf(options.workers)("a thread that dies loses no task", async () => {
    const { engine, copy } = await setUp();
    const { worker } = engine.executorFor(1).threads[0];
    const { value } = await copy({ onProgress: () => void worker.terminate() });
    expect(new Set((await readRaster(value)).values[0])).toEqual(new Set([0.5]));
  });
});

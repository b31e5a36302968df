import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateSync, inflateSync } from "node:zlib";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { decodeDeflate, deflatePiece, STREAM_START } from "../../src/raster/fast-codecs.ts";
import { isLongStrip } from "../../src/raster/long-strips.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { bytesOf, bytesPerSample } from "../../src/raster/types.ts";
import { describeWithPython, ROOT, scratch } from "../support/files.ts";
import { randomNumbers, workbench } from "../support/tools.ts";

/** Noise of any skew, so that codes get up to 15 bits long, mixed with repeats from any distance. */
function plainBytes({ seed, length, skew, repeats }) {
  const [random, bytes] = [randomNumbers(seed), Buffer.alloc(length)];
  for (let at = 0; at < length; ) {
    const distance = Math.min(at, Math.ceil(2 ** (random() * 15)));
    if (at === 0 || random() >= repeats) bytes[at++] = -Math.log(random()) * skew;
    else
      for (let left = 2 + 2 ** (random() ** 3 * 9); left > 0 && at < length; left--) bytes[at] = bytes[at++ - distance];
  }
  return bytes;
}

const { Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE } = constants;
const streams = (maxLength) =>
  fc
    .record({
      seed: fc.nat(),
      length: fc.noBias(fc.integer({ min: 0, max: maxLength })),
      skew: fc.constantFrom(0, 1.5, 6, 40, 3000),
      repeats: fc.constantFrom(0, 0.05, 0.5),
      level: fc.constantFrom(0, 1, 6, 9),
      memLevel: fc.constantFrom(1, 9),
      strategy: fc.constantFrom(Z_DEFAULT_STRATEGY, Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE),
    })
    .map((recipe) => ({ plain: plainBytes(recipe), stored: deflateSync(plainBytes(recipe), recipe) }));

test("deflate gives what zlib was given, whole or in pieces with other blocks between them", () => {
  const other = deflateSync(plainBytes({ seed: 1, length: 500, skew: 3, repeats: 0.3 }));
  const property = fc.property(streams(100_000), fc.integer({ min: 1500, max: 40_000 }), ({ plain, stored }, size) => {
    expect(plain.equals(decodeDeflate(stored, plain.length))).toBe(true);
    const source = { length: stored.length, read: (at, into) => stored.copy(into, 0, at, at + into.length) };
    const pieces = [];
    for (let at = STREAM_START; at; ) {
      const { bytes, next } = deflatePiece(source, at, size, size);
      pieces.push(Buffer.from(bytes));
      decodeDeflate(other, 500);
      at = next;
    }
    expect(plain.equals(Buffer.concat(pieces))).toBe(true);
  });
  fc.assert(property, { seed: 11, numRuns: 250 });
});

test("a damaged deflate stream is refused wherever zlib refuses it", () => {
  const outcome = (decode) => {
    try {
      return Buffer.from(decode());
    } catch (error) {
      expect(error).not.toBeInstanceOf(WebAssembly.RuntimeError);
    }
  };
  const damage = fc.record({ at: fc.nat(), bit: fc.nat(7), cut: fc.boolean() });
  const property = fc.property(streams(600), damage, ({ plain, stored }, { at, bit, cut }) => {
    const damaged = Buffer.from(cut ? stored.subarray(0, at % stored.length) : stored);
    if (!cut) damaged[at % stored.length] ^= 1 << bit;
    const ours = outcome(() => decodeDeflate(damaged, 1 << 20));
    // Some damage changes no pixel, and only then may we be the more lenient.
    if (ours) expect(ours.equals(outcome(() => inflateSync(damaged)) ?? plain)).toBe(true);
    else expect(() => inflateSync(damaged)).toThrow();
  });
  fc.assert(property, { seed: 12, numRuns: 3000 });
});

describeWithPython("long strips that GDAL wrote", (python) => {
  const [folder, paths] = [scratch(), []];
  const script = join(ROOT, "test", "python", "write_strips.py");
  beforeAll(() => void paths.push(...JSON.parse(execFileSync(python, [script, folder], { encoding: "utf8" }))));

  test("give the right rows in any order", async () => {
    expect(paths).toHaveLength(8);
    for (const path of paths) {
      const { layout, bands } = await openRaster(path);
      const [raw, perRow] = [readFileSync(`${path}.raw`), layout.width * bytesPerSample(layout.type)];
      expect(isLongStrip(layout), path).toBe(true);
      for (const [y, height] of [
        [1890, 10],
        [0, 1900],
        [1500, 300],
        [650, 100],
        [1199, 2],
      ]) {
        const band = y % bands.length;
        const rows = await readBand(layout, band, { x: 0, y, width: layout.width, height });
        const start = (band * layout.height + y) * perRow;
        expect(raw.subarray(start, start + height * perRow).equals(bytesOf(rows)), `${path} from ${y}`).toBe(true);
      }
    }
  });

  test("give no number once damaged", async () => {
    const { data, toolbox } = workbench();
    const bytes = readFileSync(paths[1]);
    bytes[bytes.length >> 1] ^= 4;
    writeFileSync(join(data, "a.tif"), bytes);
    const { error } = await toolbox.call("calc_batch_image_mean", { file_list: ["a.tif"] });
    expect(error.code).toBe("corrupt_file");
  });
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Safetensors } from "../../src/networks/safetensors.ts";
import { scratch } from "../support/files.ts";

function read(dtype, words) {
  const header = JSON.stringify({ x: { dtype, shape: [words.length], data_offsets: [0, 2 * words.length] } });
  const parts = [BigUint64Array.of(BigInt(header.length)).buffer, header, Uint16Array.from(words).buffer];
  const path = join(scratch(), "x.safetensors");
  writeFileSync(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return [...new Safetensors(path).get("x").data];
}

test("both kinds of 16-bit float are read, to their least and greatest", () => {
  expect(read("F16", [0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00])).toEqual([1, -2.5, 2 ** -24, 65504, -Infinity]);
  expect(read("BF16", [0x3f80, 0xc020, 0x0001, 0x7f80])).toEqual([1, -2.5, 2 ** -133, Infinity]);
  expect(() => read("I16", [1])).toThrow(/holds x as I16/);
});

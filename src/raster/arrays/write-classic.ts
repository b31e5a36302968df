import { swapBytes } from "../block.ts";
import { bytesOf, bytesPerSample, SAMPLE_ARRAYS } from "../types.ts";
import type { Attributes } from "./write-mapping.ts";

// The header of NetCDF's 64-bit offset format, which every program reads and which can be written as a stream.

export const TYPE_CODES = { int8: 1, int16: 3, int32: 4, float32: 5, float64: 6 } as const;
export type ClassicType = keyof typeof TYPE_CODES;
const TEXT = 2;
const LISTS = { dimensions: 10, variables: 11, attributes: 12 };
/** The dimension along which variables take turns. */
export const RECORDS = "time";
export const LARGEST_VARIABLE = 2 ** 32 - 4;

export interface Declared {
  readonly name: string;
  readonly type: ClassicType;
  readonly dimensions: readonly string[];
  readonly attributes: Attributes;
}

export function bigEndian(type: ClassicType, values: ArrayLike<number>): Uint8Array {
  const samples = new SAMPLE_ARRAYS[type](values.length);
  samples.set(values);
  swapBytes(bytesOf(samples), 8 * bytesPerSample(type));
  return bytesOf(samples);
}

export const paddingAfter = (length: number): Uint8Array => new Uint8Array((4 - (length % 4)) % 4);
const words = (...values: number[]): Uint8Array => bigEndian("int32", values);

function counted(bytes: Uint8Array, count = bytes.length): Uint8Array[] {
  return [words(count), bytes, paddingAfter(bytes.length)];
}

function list(tag: number, items: readonly Uint8Array[][]): Uint8Array[] {
  return [words(items.length > 0 ? tag : 0, items.length), ...items.flat()];
}

/** A fill and the flags have the type of their variable. */
function attributeList(attributes: Attributes, own: ClassicType): Uint8Array[] {
  const items = Object.entries(attributes).flatMap(([name, value]) => {
    if (value === undefined || value === "") return [];
    const [type, numbers] = [/^(_FillValue|flag_values)$/.test(name) ? own : "float64", [value as number].flat()];
    const content =
      typeof value === "string"
        ? [words(TEXT), ...counted(Buffer.from(value))]
        : [words(TYPE_CODES[type]), ...counted(bigEndian(type, numbers), numbers.length)];
    return [[...counted(Buffer.from(name)), ...content]];
  });
  return list(LISTS.attributes, items);
}

/** The values must follow in the order of `variables`, of which those with records come last. */
export function classicHeader(
  sizes: Readonly<Record<string, number>>,
  attributes: Attributes,
  variables: readonly Declared[],
): Buffer {
  const names = Object.keys(sizes);
  const dimensions = names.map((name) => [
    ...counted(Buffer.from(name)),
    words(name === RECORDS ? 0 : (sizes[name] ?? 0)),
  ]);
  const startingAt = (start: number): Buffer => {
    let offset = start;
    const entries = variables.map(({ name, type, dimensions: own, attributes: described }) => {
      const bytes = own.reduce((total, one) => total * (one === RECORDS ? 1 : (sizes[one] ?? 0)), bytesPerSample(type));
      const [padded, place] = [bytes + paddingAfter(bytes).length, offset];
      offset += padded;
      return [
        ...counted(Buffer.from(name)),
        words(own.length, ...own.map((one) => names.indexOf(one))),
        ...attributeList(described, type),
        words(TYPE_CODES[type], padded, Math.floor(place / 2 ** 32), place % 2 ** 32),
      ];
    });
    return Buffer.concat([
      Buffer.from("CDF\x02"),
      words(sizes[RECORDS] ?? 0),
      ...list(LISTS.dimensions, dimensions),
      ...attributeList(attributes, "float64"),
      ...list(LISTS.variables, entries),
    ]);
  };
  return startingAt(startingAt(0).length);
}

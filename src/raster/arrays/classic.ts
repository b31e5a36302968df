import type { NetCDFReader } from "netcdfjs";
import { decodeText } from "../../core/text.ts";
import { swapBytes } from "../block.ts";
import { sampleType } from "../layout.ts";
import { type ByteSource, unsupportedFile } from "../source.ts";
import { type Samples, viewAs } from "../types.ts";
import { type Container, type Slab, type Variable, wholeSlab } from "./variable.ts";

const TYPES: Record<string, Pick<Variable, "format" | "bits">> = {
  byte: { format: "int", bits: 8 },
  char: { format: "uint", bits: 8 },
  short: { format: "int", bits: 16 },
  int: { format: "int", bits: 32 },
  float: { format: "float", bits: 32 },
  double: { format: "float", bits: 64 },
};

interface Attribute {
  readonly name: string;
  readonly type: string;
  readonly value: string | number | number[];
}

/** The header's length is known only once it is parsed, so ever more of the file is tried. */
async function parseHeader(source: ByteSource): Promise<NetCDFReader> {
  if (source.read(3, 1)[0] === 5) throw unsupportedFile(source.path, "is NetCDF in the CDF-5 form");
  const { NetCDFReader } = await import("netcdfjs");
  for (let length = 1 << 16; ; length *= 16) {
    try {
      return new NetCDFReader(source.read(0, Math.min(length, source.size)));
    } catch (error) {
      if (/4GB/.test(String(error))) throw unsupportedFile(source.path, "has a variable that starts beyond 4 GB");
      if (length >= Math.min(source.size, 1 << 24)) throw error;
    }
  }
}

export function readClassicSlab(source: ByteSource, variable: Variable, slab: Slab): Samples {
  const { placement: { offset = 0, strides = [] } = {}, bits, format } = variable;
  const bytes = new Uint8Array(slab.reduce((total, [, count]) => total * count, bits / 8));
  // The trailing dimensions that lie together in the file are read at once.
  let [outer, run] = [slab.length, bits / 8];
  for (; outer > 0 && strides[outer - 1] === run; outer--) run *= slab[outer - 1]?.[1] ?? 1;
  let filled = 0;
  const visit = (axis: number, at: number): void => {
    if (axis === outer) filled += source.read(at, run, bytes.subarray(filled)).length;
    else for (let step = 0; step < (slab[axis]?.[1] ?? 0); step++) visit(axis + 1, at + step * (strides[axis] ?? 0));
  };
  visit(
    0,
    slab.reduce((at, [start], axis) => at + start * (strides[axis] ?? 0), offset),
  );
  swapBytes(bytes, bits);
  return viewAs(sampleType(source.path, format, bits), bytes);
}

export async function openClassic(source: ByteSource): Promise<Container> {
  const { variables: declared = [], dimensions = [], recordDimension } = await parseHeader(source);
  // Records are padded to four bytes, unless there is only one record variable.
  const padded = declared.filter(({ record }) => record).length > 1;
  const variables = declared.map(({ name, dimensions: ids, attributes, type, offset, record }): Variable => {
    const { format = "int", bits = 8 } = TYPES[type] ?? {};
    const shape = ids.map((id) => dimensions[id]?.size || recordDimension.length);
    const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((bytes, size) => bytes * size, bits / 8));
    if (record && padded) strides[0] = recordDimension.recordStep ?? 0;
    const listed: Attribute[] = attributes;
    const contentOf = ({ type: kind, value }: Attribute): string | number[] =>
      typeof value === "string"
        ? decodeText(Buffer.from(value, "latin1"))
        : [value].flat().map((n) => (kind === "byte" && n > 127 ? n - 256 : n));
    // Text is kept for its attributes alone: a grid mapping is often a character.
    const isText = type === "char";
    return {
      name,
      format,
      bits,
      shape: isText ? [] : shape,
      dimensions: isText ? [] : ids.map((id) => dimensions[id]?.name ?? ""),
      attributes: Object.fromEntries(listed.map((attribute) => [attribute.name, contentOf(attribute)])),
      floatAttributes: listed.filter((one) => TYPES[one.type]?.format === "float").map((one) => one.name),
      placement: { offset, strides },
    };
  });
  for (const { shape, placement } of variables) {
    const last = shape.reduce((at, size, axis) => at + (size - 1) * (placement?.strides[axis] ?? 0), 0);
    if (shape.length > 0 && !shape.includes(0)) source.read((placement?.offset ?? 0) + last, 1);
  }
  return { format: "NetCDF", variables, values: (one) => [...readClassicSlab(source, one, wholeSlab(one))] };
}

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { lazy } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { isRecord, tryParseJson } from "../core/json.ts";
import { bytesOf } from "../raster/types.ts";
import type { Tensor } from "./graph.ts";

interface Entry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

/** The format's own limit. */
const LONGEST_HEADER = 100_000_000;

const halves = lazy(() =>
  Float32Array.from({ length: 1 << 16 }, (_, bits) => {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
    if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
    return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
  }),
);

const DECODERS: Readonly<Record<string, (bytes: ArrayBuffer) => Float32Array>> = {
  F32: (bytes) => new Float32Array(bytes),
  F16: (bytes) => new Float32Array(new Uint16Array(bytes)).map((bits) => halves()[bits] as number),
  BF16: (bytes) => new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer),
};

/** A safetensors file. A tensor is read only when it is asked for, and always as float32. */
export class Safetensors {
  private readonly size: number;
  private readonly start: number;
  private readonly entries: Readonly<Record<string, unknown>>;

  constructor(readonly path: string) {
    this.size = statSync(path).size;
    const length = this.size < 8 ? 0 : Number(new DataView(this.read(0, 8)).getBigUint64(0, true));
    this.start = 8 + length;
    const fits = length <= LONGEST_HEADER && this.start <= this.size;
    const header = fits && tryParseJson(Buffer.from(this.read(8, length)).toString());
    if (!isRecord(header)) throw this.unusable("is not a safetensors file");
    this.entries = header;
  }

  get names(): string[] {
    return Object.keys(this.entries).filter((name) => name !== "__metadata__");
  }

  has(name: string): boolean {
    return Object.hasOwn(this.entries, name);
  }

  dimsOf(name: string): readonly number[] {
    return this.entry(name).shape;
  }

  get(name: string): Tensor {
    const { dtype, shape, data_offsets } = this.entry(name);
    const [decode, [from, to]] = [DECODERS[dtype], data_offsets];
    if (!decode) throw this.unusable(`holds ${name} as ${dtype}, not as 16-bit or 32-bit floats`);
    return { data: decode(this.read(this.start + from, to - from)), dims: shape };
  }

  unusable(problem: string): EarthAgentError {
    const fix = "Give the model.safetensors of a network that docs/vision.md lists, or delete a damaged copy.";
    return new EarthAgentError("no_model", `${this.path} ${problem}.`, fix);
  }

  private entry(name: string): Entry {
    if (!this.has(name)) throw this.unusable(`has no tensor ${name}`);
    return this.entries[name] as Entry;
  }

  private read(position: number, length: number): ArrayBuffer {
    if (position + length > this.size) throw this.unusable("is cut short");
    const [bytes, file] = [new Uint8Array(length), openSync(this.path, "r")];
    try {
      readSync(file, bytes, 0, length, position);
      return bytes.buffer;
    } finally {
      closeSync(file);
    }
  }
}

export function encodeSafetensors(tensors: Readonly<Record<string, Tensor>>): Uint8Array {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { data, dims }]): [string, Entry] => {
    end += data.byteLength;
    return [name, { dtype: "F32", shape: dims, data_offsets: [end - data.byteLength, end] }];
  });
  const [length, header] = [Buffer.alloc(8), Buffer.from(JSON.stringify(Object.fromEntries(entries)))];
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([length, header, ...Object.values(tensors).map(({ data }) => bytesOf(data))]);
}

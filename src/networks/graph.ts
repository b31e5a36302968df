import { range } from "../core/collections.ts";
import { bytesOf } from "../raster/types.ts";

export type TensorData = Float32Array | BigInt64Array;

export interface Tensor<Data = Float32Array> {
  readonly data: Data;
  readonly dims: readonly number[];
}

type Attribute = number | string | readonly number[] | { readonly float: number };
type Field = readonly [number: number, value: number | string | readonly Uint8Array[]];

const IR_VERSION = 9;
const OPSETS = { "": 20, "com.microsoft": 1 };
const ELEMENT_TYPES = { Float32Array: 1, BigInt64Array: 7 } as const;
type ElementType = keyof typeof ELEMENT_TYPES;

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.of(...bytes, Number(rest));
}

/** A protocol buffer, left in pieces so that weights are copied only once. Field numbers are those of onnx.proto. */
function message(...fields: readonly Field[]): Uint8Array[] {
  return fields.flatMap(([number, value]) => {
    if (typeof value === "number") return [varint(number * 8), varint(value)];
    const pieces = typeof value === "string" ? [Buffer.from(value)] : value;
    return [varint(number * 8 + 2), varint(pieces.reduce((sum, { length }) => sum + length, 0)), ...pieces];
  });
}

function attribute(name: string, value: Attribute): Uint8Array[] {
  if (typeof value === "number") return message([1, name], [20, 2], [3, value]);
  if (typeof value === "string") return message([1, name], [20, 3], [4, value]);
  if ("float" in value)
    return [...message([1, name], [20, 1]), varint(2 * 8 + 5), bytesOf(Float32Array.of(value.float))];
  return message([1, name], [20, 7], ...value.map((item): Field => [8, item]));
}

/** The sides of a value of known `rank` are left open. */
function valueInfo(name: string, type: ElementType, rank?: number): Uint8Array[] {
  const shape: Field[] = rank === undefined ? [] : [[2, message(...range(rank).map((): Field => [1, []]))]];
  return message([1, name], [2, message([1, message([1, ELEMENT_TYPES[type]], ...shape)])]);
}

/** Builds an ONNX model, node by node. Each method returns the name of the value that it adds. */
export class Graph {
  private readonly fields: Field[] = [[2, "graph"]];

  input(name: string, rank: number, type: ElementType = "Float32Array"): string {
    this.fields.push([11, valueInfo(name, type, rank)]);
    return name;
  }

  constant(data: TensorData, dims: readonly number[] = [data.length]): string {
    const name = `v${this.fields.length}`;
    const type = ELEMENT_TYPES[data[Symbol.toStringTag]];
    this.fields.push([5, message(...dims.map((dim): Field => [1, dim]), [2, type], [8, name], [9, [bytesOf(data)]])]);
    return name;
  }

  integers(...values: readonly number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  floats(...values: readonly number[]): string {
    return this.constant(Float32Array.from(values));
  }

  /** `operator` may start with its domain and a colon. */
  node(operator: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}, name?: string): string {
    const output = name ?? `v${this.fields.length}`;
    const [type = "", domain = ""] = operator.split(":").reverse();
    const settings = Object.entries(attributes).map(([key, value]): Field => [5, attribute(key, value)]);
    const sources = inputs.map((input): Field => [1, input]);
    this.fields.push([1, message(...sources, [2, output], [4, type], ...settings, [7, domain])]);
    return output;
  }

  output(name: string, value: string): void {
    this.fields.push([12, valueInfo(this.node("Identity", [value], {}, name), "Float32Array")]);
  }

  encode(): Uint8Array {
    const opsets = Object.entries(OPSETS).map(([domain, version]): Field => [8, message([1, domain], [2, version])]);
    return Buffer.concat(message([1, IR_VERSION], [7, message(...this.fields)], ...opsets));
  }
}

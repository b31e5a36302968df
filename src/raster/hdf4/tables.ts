import { range } from "../../core/collections.ts";
import { swapBytes } from "../block.ts";
import { sampleType } from "../layout.ts";
import { type Samples, type Variable, viewAs } from "../types.ts";
import { type Elements, Fields, TAG } from "./elements.ts";

export type NumberType = Pick<Variable, "format" | "bits">;

export const CHARACTER = 4;
export const NUMBER_TYPES: Readonly<Record<number, NumberType>> = {
  3: { format: "uint", bits: 8 },
  [CHARACTER]: { format: "int", bits: 8 },
  5: { format: "float", bits: 32 },
  6: { format: "float", bits: 64 },
  20: { format: "int", bits: 8 },
  21: { format: "uint", bits: 8 },
  22: { format: "int", bits: 16 },
  23: { format: "uint", bits: 16 },
  24: { format: "int", bits: 32 },
  25: { format: "uint", bits: 32 },
};

/** A copy of big-endian bytes, as numbers. */
export function toSamples(bytes: Uint8Array, { format, bits }: NumberType): Samples {
  const own = new Uint8Array(bytes);
  swapBytes(own, bits);
  return viewAs(sampleType("", format, bits), own);
}

/** A Vgroup. */
export interface Group {
  readonly name: string;
  readonly kind: string;
  membersOf(tag: number): number[];
}

export function readGroup(elements: Elements, reference: number): Group {
  const fields = new Fields(elements.bytes(TAG.group, reference));
  const places = range(fields.short());
  const [tags, references] = [places.map(fields.short), places.map(fields.short)];
  return {
    name: fields.text(),
    kind: fields.text(),
    membersOf: (tag) => references.filter((_, place) => tags[place] === tag),
  };
}

/** A Vdata. */
export interface Table {
  readonly name: string;
  readonly kind: string;
  /** That of the first field. */
  readonly type: number;
  readonly count: number;
  records(): Uint8Array;
}

export function readTable(elements: Elements, reference: number): Table {
  const fields = new Fields(elements.bytes(TAG.table, reference));
  const [count, recordBytes, columns] = [fields.skip(2).long(), fields.short(), range(fields.short())];
  const [type = 0] = columns.map(fields.short);
  fields.skip(6 * columns.length);
  for (const _ of columns) fields.text();
  return {
    name: fields.text(),
    kind: fields.text(),
    type,
    count,
    records: () =>
      count > 0 ? elements.content(TAG.records, reference).stored.read(0, count * recordBytes) : new Uint8Array(),
  };
}

export function attributesOf(elements: Elements, group: Group): Pick<Variable, "attributes" | "floatAttributes"> {
  const tables = group
    .membersOf(TAG.table)
    .map((reference) => readTable(elements, reference))
    .filter(({ kind, type }) => kind === "Attr0.0" && type in NUMBER_TYPES);
  const contentOf = ({ type, records }: Table): string | number[] =>
    type === CHARACTER
      ? Buffer.from(records()).toString("latin1").replaceAll("\0", "")
      : [...toSamples(records(), NUMBER_TYPES[type] as NumberType)];
  return {
    attributes: Object.fromEntries(tables.map((table) => [table.name, contentOf(table)])),
    floatAttributes: tables.filter(({ type }) => NUMBER_TYPES[type]?.format === "float").map(({ name }) => name),
  };
}

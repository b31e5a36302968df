import { join } from "node:path";
import { entryOf, mapInOrder } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { stampOf, stem } from "../../core/files.ts";
import { entriesIn } from "../../core/inputs.ts";
import { isRecord, tryParseData } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { ZARR_MARKS } from "../../core/variables.ts";
import { type Container, leafOf, numberAttributes, wholeSlab } from "../arrays/variable.ts";
import type { Layout, Samples, Variable, ZarrStore } from "../types.ts";
import { openArray, readZarrSlab } from "./read.ts";
import { readableStore, zarrFault } from "./store.ts";

export interface ZarrContainer extends Container {
  /** An array's metadata stands for it, wherever a file is needed. */
  fileOf(variable: Variable): Pick<Layout, "path" | "stamp">;
}

/** An array's folder within the store, and the name of its metadata. */
interface Node {
  readonly key: string;
  readonly mark: string;
}

const DEEPEST_GROUP = 8;
const NUMERIC = /^(u?int|float)(8|16|32|64)$|^bool$/;
/** Version 2 spells a type as `<f4`, and has NumPy's dates too. */
const NUMERIC_2 = /^[<>|]([iu][1248]|f[48]|b1)$/;
const OWN_FILL = "fill_value";
const STORES_KEPT = 8;
const containers = new Map<string, Promise<ZarrContainer>>();

async function arraysUnder(store: ZarrStore, key: string): Promise<Node[]> {
  const folder = join(store.path, key);
  const entries = entriesIn(folder);
  const mark = ZARR_MARKS.findLast((one) => entries.some(({ name }) => name === one));
  if (!mark) return [];
  const text = await readableStore(store).get(`/${key}/${mark}`);
  const metadata = tryParseData(Buffer.from(text ?? []).toString());
  if (!isRecord(metadata)) throw new Error(`${join(key, mark)} is not valid JSON`);
  if (mark === ".zarray") return NUMERIC_2.test(String(metadata.dtype)) ? [{ key, mark }] : [];
  if (metadata.node_type === "array")
    return NUMERIC.test(String(metadata.data_type)) && metadata.data_type !== "float16" ? [{ key, mark }] : [];
  const below = entries.filter(({ kind }) => kind === "folder" && key.split("/").length < DEEPEST_GROUP);
  const names = below.map(({ name }) => (key ? `${key}/${name}` : name)).sort();
  return (await mapInOrder(names, 1, (name) => arraysUnder(store, name))).flat();
}

function attributeOf(name: string, value: unknown): [string, string | number[]][] {
  // GDAL's own place for the CRS.
  if (name === "_CRS" && isRecord(value)) return attributeOf("crs_wkt", value.wkt);
  const values = [value].flat();
  if (values.every((one) => typeof one === "number")) return [[name, values]];
  if (!values.every((one) => typeof one === "string")) return [];
  // In version 3, xarray writes the fill of floats as the base64 of a double.
  const isEncoded = name === "_FillValue" && /^[\w+/]{11}=$/.test(String(value));
  return [[name, isEncoded ? [Buffer.from(String(value), "base64").readDoubleLE()] : values.join(" ")]];
}

async function toVariable(store: ZarrStore, { key, mark }: Node): Promise<Variable> {
  const { shape, chunks, dtype, attrs, fillValue, dimensionNames } = await openArray(store, key);
  const isSize = (size: number): boolean => Number.isSafeInteger(size) && size >= 0;
  if (chunks.length !== shape.length || ![...shape, ...chunks].every(isSize) || chunks.includes(0))
    throw new Error(`${join(key, mark)} gives no valid size`);
  const [, format = "uint", bits = 8] = NUMERIC.exec(dtype) ?? [];
  const attributes = Object.fromEntries(Object.entries(attrs).flatMap(([name, value]) => attributeOf(name, value)));
  const fill = fillValue === null || dtype === "bool" ? [] : [Number(fillValue)];
  const group = key.slice(0, key.length - leafOf(key).length);
  return {
    name: key || stem(store.path),
    format: format as Variable["format"],
    bits: Number(bits),
    shape,
    dimensions: shape.map((_, axis) => (dimensionNames?.[axis] ? group + dimensionNames[axis] : "")),
    attributes: { ...attributes, [OWN_FILL]: fill },
    floatAttributes: Object.keys(attributes).filter((name) => ![attributes[name]].flat().every(Number.isInteger)),
    chunks,
    store: { ...store, key },
  };
}

/**
 * Zarr's own fill stands for chunks that were never written, and by default is 0. xarray and GDAL keep the missing
 * value there in version 2, and then leave it empty or NaN for the axes. Otherwise a 0 is a true value.
 */
function withMissingValues(variables: readonly Variable[], nodes: readonly Node[]): Variable[] {
  const isZero = (variable: Variable): boolean => numberAttributes(variable, OWN_FILL)[0] === 0;
  const zeroIsChosen = nodes[0]?.mark === ".zarray" && !variables.every(isZero);
  return variables.map((variable) => {
    const missing = isZero(variable) && !zeroIsChosen ? [] : numberAttributes(variable, OWN_FILL);
    return { ...variable, attributes: { _FillValue: missing, ...variable.attributes } };
  });
}

/** Axes and their bounds. */
function mayBeCoordinate({ shape }: Variable): boolean {
  const count = shape.reduce((total, size) => total * size, 1);
  return (shape.length < 2 || (shape.length === 2 && shape[1] === 2)) && count <= LIMITS.rasterSide;
}

async function containerOf(store: ZarrStore, nodes: readonly Node[]): Promise<ZarrContainer> {
  const variables = withMissingValues(await mapInOrder(nodes, 1, (node) => toVariable(store, node)), nodes);
  const coordinates = new Map<string, Samples>();
  for (const one of variables.filter(mayBeCoordinate))
    coordinates.set(one.name, await readZarrSlab(one, wholeSlab(one), false));
  return {
    format: "Zarr",
    variables,
    values: (variable) => [...(coordinates.get(variable.name) ?? [])],
    fileOf(variable) {
      const { key, mark } = present(nodes.find((node) => node.key === variable.store?.key));
      const path = join(store.path, key, mark);
      return { path, stamp: present(stampOf(path)) };
    },
  };
}

/** The arrays of a store, with their coordinates already read. */
export async function zarrContainer(place: Omit<ZarrStore, "key">): Promise<ZarrContainer> {
  const store = { ...place, key: "" };
  try {
    const nodes = await arraysUnder(store, "");
    // Each variable opens the store anew. Zarr replaces a file by renaming, which changes its folder's time.
    const stamps = nodes.map(({ key, mark }) =>
      ["", mark, ".zattrs"].map((name) => stampOf(join(store.path, key, name))),
    );
    if (containers.size > STORES_KEPT) containers.clear();
    const container = await entryOf(containers, JSON.stringify([store, nodes, stamps]), () =>
      containerOf(store, nodes),
    );
    const opening = Math.random();
    const variables = container.variables.map((one) => ({ ...one, store: { ...present(one.store), opening } }));
    return { ...container, variables };
  } catch (error) {
    throw zarrFault(store.path, error);
  }
}

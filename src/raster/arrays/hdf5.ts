import type { Dataset, File, Group } from "h5wasm";
import { lazy } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import type { Samples } from "../types.ts";
import { directChunksOf } from "./hdf5-chunks.ts";
import { type Container, type Slab, type Variable, wholeSlab } from "./variable.ts";

/** The little of Emscripten's file system that is needed to serve a file on demand. */
interface VirtualFiles {
  create(path: string): { usedBytes: number; stream_ops: object };
  unlink(path: string): void;
}

const [INTEGER, FLOAT] = [0, 1];
const DEEPEST_GROUP = 8;
const NOT_A_VARIABLE = "This is a netCDF dimension but not a netCDF variable";

// This build sees no real file system, so links and external storage in a file cannot reach any other file.
const library = lazy(async () => {
  const h5 = await import("h5wasm");
  const module = await h5.ready;
  module.activate_throwing_error_handler();
  return { h5, files: module.FS as unknown as VirtualFiles };
});

/** `use` must be done with the file when it returns. */
export async function withHdf5<T>(source: ByteSource, use: (file: File) => T): Promise<T> {
  const { h5, files } = await library();
  const node = files.create("/input");
  const read = (_: unknown, heap: Int8Array, at: number, length: number, position: number): number => {
    const count = Math.max(0, Math.min(length, source.size - position));
    return count && source.read(position, count, new Uint8Array(heap.buffer, heap.byteOffset + at, count)).length;
  };
  Object.assign(node, { usedBytes: source.size, stream_ops: { ...node.stream_ops, read } });
  let file: File | undefined;
  try {
    file = new h5.File("/input", "r");
    return use(file);
  } catch (error) {
    if (error instanceof EarthAgentError) throw error;
    if (/filter|external/i.test(String(error)) && !/inflate/.test(String(error))) {
      const problem = `${source.path} keeps its values in other files, or compressed in a way that earth-agent cannot read.`;
      throw new EarthAgentError("unsupported_format", problem, "Rewrite it: nccopy -F none INPUT OUTPUT.nc");
    }
    throw corruptFile(source.path, "its HDF5 structure cannot be read", error);
  } finally {
    file?.close();
    files.unlink("/input");
  }
}

export function readHdf5Slab(file: File, { name }: Variable, slab: Slab): Samples {
  const dataset = file.get(name) as Dataset;
  const values =
    slab.length > 0 ? dataset.slice(slab.map(([start, count]) => [start, start + count])) : [dataset.value];
  const isWide = Array.isArray(values) || values instanceof BigInt64Array || values instanceof BigUint64Array;
  return isWide ? Float64Array.from(values as ArrayLike<unknown>, Number) : (values as Samples);
}

function toVariable(dataset: Dataset, name: string, source: ByteSource): Variable | undefined {
  const { type, size, signed, shape, chunks, virtual_sources: elsewhere } = dataset.metadata;
  if (elsewhere) return undefined;
  const attributes: Record<string, string | number[]> = {};
  const floatAttributes: string[] = [];
  for (const [key, attribute] of Object.entries(dataset.attrs)) {
    if (/^(DIMENSION|REFERENCE)_LIST$/.test(key)) continue;
    const values = [attribute.json_value].flat();
    if (values.every((value) => typeof value === "number")) attributes[key] = values;
    else if (values.every((value) => typeof value === "string")) attributes[key] = values.join(" ");
    if (attribute.metadata.type === FLOAT) floatAttributes.push(key);
  }
  if (String(attributes.NAME).startsWith(NOT_A_VARIABLE)) return undefined;
  const sizes = type === INTEGER || (type === FLOAT && size >= 4) ? (shape ?? []) : [];
  return {
    name,
    format: type === FLOAT ? "float" : signed ? "int" : "uint",
    bits: 8 * size,
    shape: sizes,
    dimensions: sizes.map((_, axis) => dataset.get_attached_scales(axis)[0]?.replace(/^\//, "") ?? ""),
    attributes,
    floatAttributes,
    chunks: chunks ?? undefined,
    deflated: sizes.length > 1 ? directChunksOf(dataset, source) : undefined,
  };
}

export function hdf5Container(file: File, source: ByteSource): Container {
  const variables: Variable[] = [];
  let structure: string | undefined;
  const visit = (group: Group, path: readonly string[]): void => {
    for (const key of group.keys()) {
      const entity = group.get(key);
      if (!entity || !("type" in entity)) continue;
      if (entity.type === "Group" && path.length < DEEPEST_GROUP) visit(entity as Group, [...path, key]);
      if (entity.type !== "Dataset") continue;
      if (key === "StructMetadata.0") structure = String((entity as Dataset).value);
      const variable = toVariable(entity as Dataset, [...path, key].join("/"), source);
      if (variable) variables.push(variable);
    }
  };
  visit(file, []);
  const isNetcdf = "_NCProperties" in file.attrs || variables.some(({ attributes }) => attributes._Netcdf4Dimid);
  const values = (variable: Variable): number[] => [...readHdf5Slab(file, variable, wholeSlab(variable))];
  return { format: isNetcdf ? "NetCDF" : "HDF5", variables, structure, values };
}

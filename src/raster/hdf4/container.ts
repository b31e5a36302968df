import { range } from "../../core/collections.ts";
import { gridHolding } from "../arrays/eos.ts";
import { type Container, wholeSlab } from "../arrays/variable.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";
import type { Variable } from "../types.ts";
import { Elements, Fields, TAG } from "./elements.ts";
import { withTrueScaling } from "./modis.ts";
import { chunkingOf, readHdf4Slab } from "./read.ts";
import { attributesOf, type Group, NUMBER_TYPES, readGroup } from "./tables.ts";

const BIG_ENDIAN = 1;
/** The items of a granule's inventory that tell what it is, once its file has been renamed. */
const INVENTORY_ITEMS = ["SHORTNAME", "LOCALGRANULEID", "RANGEBEGINNINGDATE", "RANGEENDINGDATE"];

/** Long texts are split over attributes that end in `.0`, `.1` and so on. */
function wholeText(attributes: Variable["attributes"], name: string): string {
  const parts = Object.entries(attributes).filter(([key]) => key.toLowerCase().startsWith(`${name}.`));
  return parts.map(([, text]) => text).join("");
}

function inventoryOf(text: string): Record<string, string> {
  const stated = (item: string): string | undefined =>
    new RegExp(`OBJECT\\s*=\\s*${item}\\b[^"]{0,300}"([^"]*)"`).exec(text)?.[1];
  return Object.fromEntries(INVENTORY_ITEMS.map((item) => [item, stated(item)]).filter(([, value]) => value));
}

function toVariable(elements: Elements, group: Group, structure: string): Variable[] {
  const [[numberType], [sizes], [data]] = [
    group.membersOf(TAG.numberType),
    group.membersOf(TAG.dimensions),
    group.membersOf(TAG.data),
  ];
  if (numberType === undefined || sizes === undefined) return [];
  const [, code = 0, , order] = elements.bytes(TAG.numberType, numberType);
  const [type, fields] = [NUMBER_TYPES[code], new Fields(elements.bytes(TAG.dimensions, sizes))];
  const shape = range(fields.short()).map(fields.long);
  const element = data !== undefined && elements.has(TAG.data, data) ? data : undefined;
  // A dimension with attributes but no scale is an empty data set.
  if (!type || (element === undefined && shape.length < 2)) return [];
  if (type.bits > 8 && order !== BIG_ENDIAN)
    throw unsupportedFile(elements.source.path, "is a little-endian HDF4 file");
  // HDF-EOS names a dimension `YDim:grid`.
  const dimensions = group.membersOf(TAG.group).map((reference) => readGroup(elements, reference).name.split(":"));
  const chunks = element === undefined ? undefined : chunkingOf(elements, element)?.shape;
  if (chunks && (chunks.length !== shape.length || chunks.includes(0)))
    throw corruptFile(elements.source.path, `the chunks of ${group.name} do not fit it`);
  const grid = gridHolding(structure, group.name, dimensions[0]?.[1]);
  const prefix = grid ? `GRIDS/${grid}/` : "";
  return [
    {
      ...type,
      ...attributesOf(elements, group),
      name: prefix + group.name.replaceAll(/[/:]/g, "_"),
      shape,
      dimensions: shape.map((_, axis) => (dimensions[axis] ? prefix + dimensions[axis][0] : "")),
      chunks,
      element,
    },
  ];
}

/** The scientific data sets of a file, with what HDF-EOS says of them. */
export function hdf4Container(source: ByteSource): Container {
  const elements = new Elements(source);
  const groups = elements.referencesOf(TAG.group).map((reference) => readGroup(elements, reference));
  const root = groups.find(({ kind }) => kind === "CDF0.0");
  if (!root) throw unsupportedFile(source.path, "is an HDF4 file without scientific data sets");
  const { attributes } = attributesOf(elements, root);
  const structure = wholeText(attributes, "structmetadata");
  const metadata = inventoryOf(wholeText(attributes, "coremetadata"));
  const variables = groups
    .filter(({ kind }) => kind === "Var0.0")
    .flatMap((group) => toVariable(elements, group, structure))
    .map((variable) => withTrueScaling(variable, metadata.SHORTNAME ?? source.path));
  return {
    format: "HDF4",
    variables,
    structure,
    metadata,
    values: (variable) => [...readHdf4Slab(elements, variable, wholeSlab(variable))],
  };
}

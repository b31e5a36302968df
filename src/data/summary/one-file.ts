import { toFailure } from "../../core/errors.ts";
import { describeGrid } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import type { Raster } from "../../raster/types.ts";
import { dateOf } from "../../sensors/meaning.ts";
import { describeBands } from "../scenes/bands.ts";
import { SceneIndex } from "../scenes/scene-index.ts";
import { describeField, mayHoldAttributes, readAttributes } from "./vectors.ts";

const MOST_VALUES = 50;

function rasterLines(raster: Raster, name: string): string[] {
  const longName = raster.layout.slicing?.variable.attributes.long_name;
  const known = (facts: readonly unknown[]): string => facts.filter(Boolean).join("; ");
  const bands = describeBands(raster).map(({ index, variables, date, meaning: { product, unit, scale, offset } }) => {
    const { description, nodata } = raster.bands[index] ?? {};
    return `  band ${index + 1}: ${known([
      variables[0],
      date ?? (description && quote(description)),
      product,
      unit && unit !== "1" && `in ${unit}`,
      (scale !== 1 || offset !== 0) && `stored × ${scale} + ${offset}`,
      nodata !== null && `nodata ${nodata}`,
    ])}`;
  });
  return [
    `${name}: ${known([longName && quote(longName), raster.layout.type, describeGrid(raster.grid), dateOf(raster)])}`,
    ...bands,
  ];
}

/** Every band of a raster, or every field of a vector file or table. No other file's content is shown. */
export async function describeFile(workspace: Workspace, path: string): Promise<string[]> {
  const name = workspace.nameOf(path);
  if (hasRasterExtension(splitVariable(path).file)) {
    const parts = await new SceneIndex(workspace).open(path);
    return parts.flatMap((part) =>
      "raster" in part ? rasterLines(part.raster, workspace.nameOf(part.path)) : toFailure(part.error).message,
    );
  }
  const tables = mayHoldAttributes(name) ? await readAttributes(workspace, name, path) : [];
  if (tables.length === 0) return [`${name} is no raster, vector file or table.`];
  return tables.flatMap((table) => [
    `${table.name}: ${table.holds}`,
    ...[...table.fields].map(([field, values]) => `  ${describeField(field, values, MOST_VALUES)}`),
  ]);
}

// The smaller copies that a Cloud Optimized GeoTIFF carries. Their pixels are means, so they suit only pictures.

import { TiffTag } from "@cogeotiff/core";
import { mapInOrder } from "../core/collections.ts";
import type { Field } from "../data/fields/field.ts";
import { withSource } from "../raster/source.ts";
import { readDirectories } from "../raster/tiff/directory.ts";
import { readLayout } from "../raster/tiff/layout.ts";
import type { Layout, Raster } from "../raster/types.ts";

const REDUCED_SUBFILE = 1;

function overviewLayout(
  { layout: full, format, bands }: Raster,
  step: number,
): Promise<Layout | undefined> | undefined {
  if (format !== "GeoTIFF") return undefined;
  return withSource(full.path, async (source) => {
    for (const directory of await readDirectories(source)) {
      if ((await directory.number(TiffTag.SubFileType)) !== REDUCED_SUBFILE) continue;
      const { layout, bands: count } = await readLayout(directory, source);
      const fits = layout.width === Math.ceil(full.width / step) && layout.height === Math.ceil(full.height / step);
      if (fits && count === bands.length && layout.type === full.type)
        return { ...layout, sparseValue: full.sparseValue };
    }
    return undefined;
  });
}

/** The field with one pixel for each square of `step`, where every file behind it has an overview of that size. */
export async function overviewOf(field: Field, step: number): Promise<Field | undefined> {
  const { node } = field;
  const [width, height] = [Math.ceil(field.grid.width / step), Math.ceil(field.grid.height / step)];
  const grid = { width, height, crs: null, geotransform: null };
  if (node.kind === "formula") {
    const inputs = await mapInOrder(Object.entries(node.inputs), 1, async ([name, input]) => [
      name,
      typeof input === "number" ? input : await overviewOf(input, step),
    ]);
    const isWhole = inputs.every(([, input]) => input !== undefined);
    return isWhole ? { ...field, grid, node: { ...node, inputs: Object.fromEntries(inputs) } } : undefined;
  }
  if (node.kind !== "stored" || node.input.reading.masks.length > 0) return undefined;
  const { raster, reading } = node.input;
  const layout = await overviewLayout(raster, step);
  const input = layout && { ...node.input, raster: { ...raster, grid, layout }, reading: { ...reading, layout } };
  return input && { ...field, grid, node: { ...node, input } };
}

import { projDefinition } from "../core/crs.ts";
import { type JsonObject, toJson } from "../core/json.ts";
import { Computation } from "../engine/computation.ts";
import type { Engine } from "../engine/engine.ts";
import { storedInput } from "../engine/input.ts";
import { POLICIES } from "../engine/policy.ts";
import type { Raster } from "../raster/types.ts";
import { dateOf, meaningOf } from "../sensors/meaning.ts";
import { maxOf, meanOf, minOf, type Summary } from "../stats/summary.ts";

/** Each band's stored values, with the validity that GDAL would report. */
export function summarizeBands(raster: Raster, engine: Engine, signal?: AbortSignal): Promise<Summary[]> {
  const inputs = Object.fromEntries(
    raster.bands.map((_, index) => [`band${index}`, storedInput(raster, index, "gdal")]),
  );
  const executor = engine.executorFor(raster.grid.width * raster.grid.height * raster.bands.length);
  return new Computation({ executor, policy: POLICIES.standard, signal }).summarize({
    inputs,
    formula: Object.keys(inputs).join(),
  });
}

/** JSON has no NaN or infinity, and null already means that there is no nodata. */
function spellNodata(nodata: number | null): number | string | null {
  return nodata === null || Number.isFinite(nodata) ? nodata : String(nodata).toLowerCase().replace("infinity", "inf");
}

/** A raster's header as data. `scale` and `offset` are the declared ones; `calibration` is what tools apply. */
export async function describeRaster(raster: Raster, summaries?: readonly Summary[]): Promise<JsonObject> {
  const { path, format, grid, layout, controlPoints } = raster;
  const { crs, geotransform } = raster.stated ?? grid;
  const stored = layout.bits === 64 || layout.format === "float" ? `${layout.format}${layout.bits}` : layout.type;
  const bands = raster.bands.map(({ nodata, scale, offset, description }, index) => {
    const { product, quantity, unit, ...calibration } = meaningOf(raster, index);
    const summary = summaries?.[index];
    const declared = scale !== 1 || offset !== 0;
    return {
      dtype: stored,
      nodata: spellNodata(nodata),
      scale: declared ? scale : null,
      offset: declared ? offset : null,
      description,
      product,
      quantity,
      unit,
      calibration:
        calibration.scaledBy === "product"
          ? { scale: calibration.scale, offset: calibration.offset, fill: calibration.fill }
          : undefined,
      ...(summary && { valid: summary.count, min: minOf(summary), max: maxOf(summary), mean: meanOf(summary) }),
    };
  });
  return toJson({
    path,
    format,
    width: grid.width,
    height: grid.height,
    count: bands.length,
    crs: crs && {
      epsg: crs.epsg,
      name: crs.name,
      wkt: crs.wkt,
      proj4: crs.wkt ? undefined : await projDefinition(crs),
    },
    geotransform,
    read_as: raster.stated && { crs: { epsg: grid.crs?.epsg }, geotransform: grid.geotransform },
    gcps: controlPoints,
    date: dateOf(raster),
    compression: layout.slicing ? undefined : layout.codec,
    block: [layout.blockWidth, layout.blockHeight],
    bands,
  }) as JsonObject;
}

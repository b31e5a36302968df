import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { pixelCount } from "../core/grid.ts";
import { asList } from "../core/json.ts";
import { splitVariable } from "../core/variables.ts";
import type { Field } from "../data/fields/field.ts";
import { bandField } from "../data/fields/field.ts";
import type { Reader } from "../data/reader.ts";
import { openReader } from "../data/reader.ts";
import type { Calibration } from "../data/scenes/physical.ts";
import { Engine } from "../engine/engine.ts";
import { rastersBehind } from "../query/passes.ts";
import { fieldsOfSlice, planQuery, runPlan } from "../query/query.ts";
import { hasRasterExtension, openRaster } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import { drawHistogram } from "../render/chart.ts";
import type { Figure } from "../render/figure.ts";
import { histogramOfField } from "../render/histogram.ts";
import type { RasterMap } from "../render/map.ts";
import { drawFieldMap, drawRasterMap } from "../render/map.ts";
import { drawZoneMap } from "../render/zone-map.ts";
import type { RunOptions } from "../run/run.ts";
import type { Drawn } from "./key-chart.ts";
import { boundariesBehind, describeQuery } from "./query-map.ts";
import type { RecordedFiles } from "./recorded-files.ts";
import type { GoodStep } from "./story.ts";
import { readZones, zoneTableOf } from "./zone-table.ts";

export type DrawingOptions = Pick<RunOptions, "workers" | "signal" | "engine">;

/** Beyond these, reading the raster again would hold up the end of the run. */
const MOST_PIXELS_MAPPED = 250_000_000;
const MOST_PIXELS_COUNTED = 16_000_000;

/** The raster that stands for a step: one that its value is of, or that it wrote, or else that it read. */
function rasterOf(
  { finished: { outcome, resolved } }: GoodStep,
  files: RecordedFiles,
): { file: string; remark?: string } | undefined {
  const labels = (outcome.label ? [outcome.label] : (outcome.labels ?? [])).filter(({ file }) =>
    hasRasterExtension(file),
  );
  if (labels.length > 1 && labels.every(({ valid }) => valid !== undefined)) {
    const { file } = labels.reduce((best, label) => (present(label.valid) > present(best.valid) ? label : best));
    return { file, remark: `Of its ${labels.length} images, none has more valid pixels than this.` };
  }
  const read = Object.values(resolved ?? {})
    .flatMap(asList)
    .map(String)
    .filter((name) => hasRasterExtension(name) && files.has(name));
  const [file, ...others] =
    [outcome.outputs.filter(hasRasterExtension), labels.map((label) => label.file), read].find(
      (list) => list.length > 0,
    ) ?? [];
  return file
    ? { file, remark: others.length > 0 ? `The first of its ${others.length + 1} images.` : undefined }
    : undefined;
}

async function zoneMapOf(step: GoodStep, files: RecordedFiles): Promise<Drawn | undefined> {
  const table = zoneTableOf(step);
  if (!table) return undefined;
  const figure = await drawZoneMap(await readZones(table, files), table.column, { groupBy: table.groupBy });
  return { figure, steps: [step.id] };
}

/** Runs `draw` with a reader of the run's data, on the run's engine or on one of its own. */
async function withReader<T>(
  files: RecordedFiles,
  options: DrawingOptions,
  draw: (reader: Reader) => Promise<T>,
): Promise<T> {
  const engine = options.engine ?? new Engine({ workers: options.workers });
  try {
    return await draw(openReader(files.workspace(), engine, options.signal));
  } finally {
    if (!options.engine) await engine.close();
  }
}

async function requireQuick(rasters: readonly Raster[], name: string, { engine }: Reader): Promise<void> {
  const pixels = rasters.reduce((sum, { grid }) => sum + pixelCount(grid), 0);
  if (pixels > MOST_PIXELS_MAPPED)
    throw new EarthAgentError(
      "too_large",
      `${name} would take long to draw.`,
      "The tool draw_map draws a raster of any size.",
    );
  await engine.expect(pixels);
}

async function withHistogram(map: RasterMap, field: Field, { engine }: Reader): Promise<Figure[]> {
  const isCounted = map.kind === "ramp" && pixelCount(field.grid) <= MOST_PIXELS_COUNTED;
  const histogram = isCounted ? await histogramOfField(field, engine).catch(() => undefined) : undefined;
  const heading = { ...field.meaning, title: "Distribution of the values", subtitle: map.subtitle };
  return histogram ? [map, await drawHistogram(histogram, "pixel", heading)] : [map];
}

async function rasterFigures(path: string, files: RecordedFiles, counts: boolean, reader: Reader): Promise<Figure[]> {
  const raster = await openRaster(path, files.guard);
  await requireQuick([raster], basename(path), reader);
  const map = await drawRasterMap(raster, reader.engine);
  return counts && raster.bands.length === 1 ? withHistogram(map, bandField(raster, 0), reader) : [map];
}

/** The raster that a query reduced. It was never written, so it is computed again, from files that have not changed. */
async function queryFigures(
  { finished }: GoodStep,
  expression: string,
  files: RecordedFiles,
  counts: boolean,
  reader: Reader,
): Promise<Figure[]> {
  const offset = finished.resolved?.sentinel2_offset as Calibration["offset"];
  const plan = await planQuery(expression, reader, { offset });
  const { value, contents } = plan;
  if (value.axis !== "space") return [];
  const rasters = rastersBehind(contents, true);
  await requireQuick(rasters, expression, reader);
  await runPlan(plan, reader);
  const slice = present(value.slices[0]);
  const [field] = await fieldsOfSlice(value, slice, reader);
  for (const path of unique([...rasters.map((raster) => splitVariable(raster.path).file), ...reader.sources]))
    await files.locate(path);
  if (!field) return [];
  const map = await drawFieldMap(
    {
      fields: [field],
      source: expression.replace(/.*; /s, ""),
      description: describeQuery(expression),
      date: slice.time?.label,
    },
    reader.engine,
    { boundaries: await boundariesBehind(value, field, reader) },
  );
  return counts ? withHistogram(map, field, reader) : [map];
}

/** A map of the first of some steps that has zones or a raster, and if asked that raster's histogram. */
export async function keyMap(
  steps: readonly GoodStep[],
  files: RecordedFiles,
  counts: boolean,
  options: DrawingOptions,
): Promise<Drawn[]> {
  for (const step of steps) {
    // Zones that cannot be drawn leave the raster under them.
    const zones = await zoneMapOf(step, files).catch(() => undefined);
    if (zones) return [zones];
    const { map: expression, outputs } = step.finished.outcome;
    // A query on an earlier result has no raster of its own.
    if (step.tool === "query" && !expression && !outputs.some(hasRasterExtension)) continue;
    const chosen = expression ? undefined : rasterOf(step, files);
    if (!expression && !chosen) continue;
    const path = chosen && (await files.locate(chosen.file));
    const figures = await withReader(files, options, async (reader) =>
      path
        ? rasterFigures(path, files, counts, reader)
        : queryFigures(step, present(expression), files, counts, reader),
    );
    return figures.map((figure, at) => ({ figure, steps: [step.id], remark: at === 0 ? chosen?.remark : undefined }));
  }
  return [];
}

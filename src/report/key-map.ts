import { basename } from "node:path";
import { EarthAgentError, present } from "../core/errors.ts";
import { asList } from "../core/json.ts";
import { bandField } from "../data/fields/field.ts";
import { Computation } from "../engine/computation.ts";
import { Engine } from "../engine/engine.ts";
import { POLICIES } from "../engine/policy.ts";
import { hasRasterExtension, openRaster } from "../raster/open.ts";
import { drawHistogram } from "../render/chart.ts";
import { histogramOfField } from "../render/histogram.ts";
import { drawRasterMap } from "../render/map.ts";
import { drawZoneMap } from "../render/zone-map.ts";
import type { RunOptions } from "../run/run.ts";
import { meaningOf } from "../sensors/meaning.ts";
import { readVector } from "../vector/read.ts";
import { type Drawn, zoneMeans } from "./key-chart.ts";
import type { RecordedFiles } from "./recorded-files.ts";
import type { GoodStep } from "./story.ts";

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
  const { zones_path, group_by, layer, crs } = step.finished.resolved ?? {};
  const column = zoneMeans(step);
  if (!column || typeof zones_path !== "string") return undefined;
  const read = await readVector(await files.locate(zones_path), { guard: files.guard, layer: layer?.toString() });
  // With a system given in the call, the file's own was wrong, and would give a wrong scale.
  const figure = await drawZoneMap(crs ? { ...read, crs: null } : read, column, { groupBy: group_by?.toString() });
  return { figure, steps: [step.id] };
}

async function rasterFigures(
  step: GoodStep,
  path: string,
  files: RecordedFiles,
  withHistogram: boolean,
  options: DrawingOptions,
): Promise<Drawn[]> {
  const raster = await openRaster(path, files.guard);
  const pixels = raster.grid.width * raster.grid.height;
  if (pixels > MOST_PIXELS_MAPPED)
    throw new EarthAgentError("too_large", `${basename(path)} would take long to draw.`, "The tool draw_map draws it.");
  const engine = options.engine ?? new Engine({ workers: options.workers });
  try {
    const setting = { executor: engine.executorFor(pixels), policy: POLICIES.standard, signal: options.signal };
    const computation = new Computation(setting);
    const map = await drawRasterMap(raster, computation);
    const isCounted =
      withHistogram && map.kind === "ramp" && raster.bands.length === 1 && pixels <= MOST_PIXELS_COUNTED;
    const histogram = isCounted
      ? await histogramOfField(bandField(raster, 0), computation).catch(() => undefined)
      : undefined;
    const heading = { ...meaningOf(raster, 0), title: "Distribution of the values", subtitle: map.subtitle };
    const figures = histogram ? [map, await drawHistogram(histogram, "pixel", heading)] : [map];
    return figures.map((figure) => ({ figure, steps: [step.id] }));
  } finally {
    if (!options.engine) await engine.close();
  }
}

/** A map of the first of some steps that has zones or a raster, and if asked that raster's histogram. */
export async function keyMap(
  steps: readonly GoodStep[],
  files: RecordedFiles,
  withHistogram: boolean,
  options: DrawingOptions,
): Promise<Drawn[]> {
  for (const step of steps) {
    // Zones that cannot be drawn leave the raster under them.
    const zones = await zoneMapOf(step, files).catch(() => undefined);
    if (zones) return [zones];
    const chosen = rasterOf(step, files);
    if (!chosen) continue;
    const [map, ...rest] = await rasterFigures(step, await files.locate(chosen.file), files, withHistogram, options);
    return [{ ...present(map), remark: chosen.remark }, ...rest];
  }
  return [];
}

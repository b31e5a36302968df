import { badArgument, present } from "../../core/errors.ts";
import { storedField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { metresIn, terrainField } from "../../data/ground/terrain.ts";
import type { Expression, KernelJob } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { isCodes } from "../../sensors/meaning.ts";
import { differenceOf } from "../../sensors/quantities.ts";
import { meanOf } from "../../stats/summary.ts";
import { boolean, choice, integer, number, output, type Param, raster } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { bandParam } from "../common/params.ts";
import { likeSource } from "../common/storage.ts";
import type focal from "./focal.kernel.ts";
import type { Focal } from "./focal.kernel.ts";

const sizeParam = (size: number): Param<number> =>
  integer("The window's side in pixels; odd.", { default: size, min: 1, max: 51 });

function focalJob(layer: Expression, size: number, filter: Omit<Focal, "halo">): KernelJob<Focal, Float64Array[]> {
  if (size % 2 === 0) throw badArgument(`A window of ${size} pixels has no centre.`, `Use ${size + 1}.`);
  const halo = size >> 1;
  return { kernel: kernelNamed<typeof focal>("focal"), params: { ...filter, halo }, layers: [layer], halo };
}

export const focalFilter = defineTool({
  name: "focal_filter",
  summary: "A statistic of the square window around each pixel: smooths, finds texture or cleans classes.",
  details:
    "Invalid pixels stay invalid and are left out of their neighbours' windows. In a tied majority, a pixel keeps its class.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    statistic: choice("Use majority for classes.", ["mean", "median", "min", "max", "std", "sum", "majority"], {
      default: "mean",
    }),
    size: sizeParam(3),
    band: bandParam,
    output_path: output("Where to write.", { suffix: "focal", keepsName: true }),
  },
  async run({ raster_path, statistic: method, size, band, output_path }, context) {
    const x = context.band(raster_path, { index: band - 1 });
    const job = focalJob({ inputs: { x }, formula: "x" }, size, { method });
    const exact = /^(min|max|majority)$/.test(method);
    if (method === "std" && !isCodes(x.meaning))
      return context.write(output_path, job, { bands: [differenceOf(x.meaning)] });
    if (method === "sum" || (isCodes(x.meaning) && !exact))
      return context.write(output_path, job, { bands: [{ unit: x.meaning.unit }] });
    return context.write(output_path, job, await likeSource([x], { exact, gapless: true }, context));
  },
});

export const speckleFilter = defineTool({
  name: "speckle_filter",
  summary: "Reduces a radar image's speckle with the Lee filter, keeping edges.",
  details: "Works on power. An image in dB, known by its unit or its negative mean, is converted and comes back in dB.",
  source: "Lee (1980), IEEE Transactions on Pattern Analysis and Machine Intelligence 2.",
  params: {
    raster_path: raster("Backscatter, in dB or power.", { aliases: ["image_path"] }),
    size: sizeParam(5),
    in_db: boolean("Give dB even for an image of power.", { default: false }),
    looks: number("The equivalent number of looks; 4.4 for Sentinel-1 IW GRD.", { default: 4.4, min: 0.1 }),
    band: bandParam,
    output_path: output("Where to write.", { suffix: "lee", keepsName: true }),
  },
  async run({ raster_path, size, in_db, looks, band, output_path }, context) {
    const x = context.band(raster_path, { index: band - 1 });
    const layer = { inputs: { x }, formula: "x" };
    const fromDecibels =
      /^db$/i.test(x.meaning.unit ?? "") || meanOf(present((await context.engine.summarize(layer))[0])) < 0;
    const toDecibels = fromDecibels || in_db;
    const job = focalJob({ ...layer, formula: fromDecibels ? "exp(x * log(10) / 10)" : "x" }, size, {
      method: "lee",
      looks,
      toDecibels,
    });
    return context.write(output_path, job, {
      bands: [{ quantity: "backscatter", unit: toDecibels ? "dB" : x.meaning.unit, bandName: x.meaning.bandName }],
    });
  },
});

export const terrainSlope = defineTool({
  name: "terrain_slope",
  summary: "The slope of an elevation model in degrees, on any grid.",
  details:
    "Distances are true ones on the ground, also on grids in degrees. Pixels at an edge or beside nodata are nodata.",
  source: "Horn (1981), Proceedings of the IEEE 69.",
  params: {
    dem_path: raster("Elevation.", { aliases: ["raster_path", "image_path"] }),
    z_factor: number("Metres in one unit of height: 0.3048 for feet that the file does not declare.", { default: 1 }),
    output_path: output("Where to write.", { suffix: "slope", keepsName: true }),
  },
  async run({ dem_path: dem, z_factor, output_path }, context) {
    const x = context.band(dem);
    const metres = context.wasGiven("z_factor") ? z_factor : metresIn({ unit: x.meaning.unit });
    if (metres !== z_factor)
      context.findings.note("has its heights in feet or the like, and they were converted.", dem.path);
    const job = jobOf([await terrainField(storedField(x), { measure: "slope", z_factor: metres })]);
    return context.write(output_path, job, { bands: [{ unit: "degrees", description: "slope" }] });
  },
});

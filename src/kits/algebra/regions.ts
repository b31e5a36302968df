import { sharedFloats } from "../../core/shared-memory.ts";
import type { Expression, KernelJob } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { findRegions, type Regions, type Runs, sievedValues } from "../../stats/regions.ts";
import { boolean, integer, output, raster } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { readRuns } from "../common/runs.ts";
import { integerStorage, likeSource } from "../common/storage.ts";
import type paint from "./paint.kernel.ts";

function painting(
  layer: Expression,
  found: Runs,
  { ofRun }: Regions,
  byRegion: readonly number[],
): KernelJob<Runs, Float64Array[]> {
  const values = sharedFloats(found.values.map((_, run) => byRegion[ofRun[run] as number] as number));
  return { kernel: kernelNamed<typeof paint>("paint"), params: { ...found, values }, layers: [layer], wholeRows: true };
}

const classes = raster("A mask or a map of classes.", { aliases: ["image_path"] });
const diagonal = boolean("Pixels that meet at a corner are connected too.", { default: false });

export const sieve = defineTool({
  name: "sieve",
  summary: "Removes specks: regions under a size take the class of their largest neighbour.",
  params: {
    raster_path: classes,
    min_pixels: integer("The smallest region to keep.", { min: 1 }),
    diagonal,
    output_path: output("Where to write.", { suffix: "sieved", keepsName: true }),
  },
  async run({ raster_path, min_pixels, diagonal, output_path }, context) {
    const layer = { inputs: { x: context.band(raster_path) }, formula: "x" };
    const found = await readRuns(layer, context);
    const regions = findRegions(found, diagonal);
    const job = painting(layer, found, regions, sievedValues(found, regions, min_pixels, diagonal));
    return context.write(output_path, job, await likeSource([layer.inputs.x], { exact: true, gapless: true }, context));
  },
});

export const connectedComponents = defineTool({
  name: "connected_components",
  summary: "Counts and numbers the separate patches of a mask or a map of classes.",
  details:
    "A patch is connected pixels of one value other than 0. The raster numbers them from 1 in reading order, with 0 between them.",
  params: {
    raster_path: classes,
    min_pixels: integer("Smaller patches are dropped.", { default: 1, min: 1 }),
    diagonal,
    output_path: output("Where to write.", { suffix: "patches", keepsName: true }),
  },
  async run({ raster_path, min_pixels, diagonal, output_path }, context) {
    const layer = { inputs: { x: context.band(raster_path) }, formula: "x" };
    const found = await readRuns({ ...layer, formula: "keep(x, x != 0)" }, context);
    const regions = findRegions(found, diagonal);
    const kept: number[] = [];
    const labels = regions.sizes.map((size) => (size >= min_pixels ? kept.push(size) : 0));
    const options = {
      ...integerStorage(0, kept.length),
      bands: [{ quantity: "flags", description: "patch number" }],
    } as const;
    const path = await context.write(output_path, painting(layer, found, regions, labels), options);
    const pixels = kept.reduce((a, b) => a + b, 0);
    return annotated(
      { count: kept.length, pixels, largest_pixels: kept.reduce((a, b) => Math.max(a, b), 0), path },
      { unit: undefined },
    );
  },
});

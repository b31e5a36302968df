import { inSlices } from "../../core/event-loop.ts";
import type { Input } from "../../engine/input.ts";
import type { KernelJob } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Regions } from "../../stats/regions.ts";
import { absorbSmall, largestNeighbours } from "../../stats/sieve.ts";
import { boolean, integer, output, raster } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { readRegions } from "../common/regions.ts";
import { integerStorage, likeSource } from "../common/storage.ts";
import type paint from "./paint.kernel.ts";
import type { Painting } from "./paint.kernel.ts";

function painting(x: Input, { rows, ends, regions, values }: Regions): KernelJob<Painting, Float64Array[]> {
  const [kernel, params] = [kernelNamed<typeof paint>("paint"), { rows, ends, regions, values }];
  return { kernel, params, layers: [{ inputs: { x }, formula: "x" }], wholeRows: true };
}

/** Replaces the value of each region with its number as a patch, or 0. */
function numberPatches(
  { values, sizes }: Regions,
  smallest: number,
): { count: number; pixels: number; largest: number } {
  let [count, pixels, largest] = [0, 0, 0];
  for (let region = 0; region < values.length; region++) {
    if (Number.isNaN(values[region])) continue;
    const size = values[region] !== 0 && (sizes[region] as number) >= smallest ? (sizes[region] as number) : 0;
    values[region] = size > 0 ? ++count : 0;
    pixels += size;
    largest = Math.max(largest, size);
  }
  return { count, pixels, largest };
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
    const x = context.band(raster_path);
    const found = await readRegions(x, "x", diagonal, context);
    absorbSmall(found, await inSlices(largestNeighbours(found, diagonal), context.signal), min_pixels);
    return context.write(
      output_path,
      painting(x, found),
      await likeSource([x], { exact: true, gapless: true }, context),
    );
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
    const x = context.band(raster_path);
    const found = await readRegions(x, "x", diagonal, context);
    const { count, pixels, largest } = numberPatches(found, min_pixels);
    const options = {
      ...integerStorage(0, count),
      bands: [{ quantity: "flags", description: "patch number" }],
    } as const;
    const path = await context.write(output_path, painting(x, found), options);
    return annotated({ count, pixels, largest_pixels: largest, path }, { unit: undefined });
  },
});

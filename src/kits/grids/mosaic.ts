import { mapInOrder } from "../../core/collections.ts";
import { badArgument, present } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { gridAround, mosaic, requireSaneSize } from "../../data/fields/regrid.ts";
import { isCodes } from "../../sensors/meaning.ts";
import { allRasters, choice, output } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { likeSource } from "../common/storage.ts";
import { allBands, isExact, onGridAll, resamplingParam } from "./copy.ts";

/** The mosaic ends at the pixel edge that is nearest to the rasters' own. */
const NEAREST_EDGE = 0.5;

export const mosaicRasters = defineTool({
  name: "mosaic_rasters",
  summary: "Joins rasters into one that covers them all.",
  details: "It has the CRS and pixel size of the first. Nodata in one is filled from the others.",
  params: {
    raster_paths: allRasters("Rasters with the same bands, in any CRS.", { aliases: ["image_paths"] }),
    overlap: choice("Which valid value an overlap takes.", ["first", "last", "mean", "min", "max"], {
      default: "first",
    }),
    resampling: resamplingParam,
    output_path: output("Where to write.", { suffix: "mosaic" }),
  },
  async run({ raster_paths: sources, overlap, resampling, output_path }, context) {
    const first = present(sources[0]);
    const bands = first.bands.length;
    const odd = sources.find((source) => source.bands.length !== bands);
    if (odd)
      throw badArgument(
        `${first.path} has ${plural(bands, "band")}, but ${odd.path} has ${odd.bands.length}.`,
        "Join rasters of one kind.",
      );
    const grid = await gridAround(first, sources, NEAREST_EDGE);
    requireSaneSize(grid, "Join rasters of neighbouring places.");
    const inputs = sources.map((source) => allBands(source, context));
    const all = inputs.flat();
    if (overlap === "mean" && all.some(({ meaning }) => isCodes(meaning)))
      throw badArgument("Classes and flags have no mean.", "Use overlap first or last.");
    const meaningOf = (index: number): string =>
      inputs[index]?.map(({ meaning }) => `${meaning.quantity} ${meaning.bandName}`).join() ?? "";
    const other = sources.find((_, index) => meaningOf(index) !== meaningOf(0));
    if (other)
      context.findings.warn("is not known to hold the same bands as the first raster.", {
        file: other.path,
        caution: "wrong_partner",
      });
    const exact = overlap !== "mean" && isExact(all, resampling);
    const moved = await mapInOrder(inputs, 1, (each) =>
      onGridAll(each, { grid, path: first.path }, resampling, context),
    );
    const job = { ...jobOf(mosaic(moved, overlap)), on: grid };
    return context.write(output_path, job, { ...(await likeSource(all, { exact }, context)), masks: true });
  },
});

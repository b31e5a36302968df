import { badArgument, present } from "../../core/errors.ts";
import { type Bounds, boundsOf, centre, toPixels } from "../../core/grid.ts";
import { placedGrid, projectionOf } from "../../core/projection.ts";
import { plural } from "../../core/text.ts";
import type mosaic from "../../data/mosaic.kernel.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { allRasters, choice, output } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import {
  asResults,
  holdsCodes,
  likeSource,
  placesIn,
  reframed,
  resamplingParam,
  warpedBands,
} from "../common/storage.ts";
import { requireSaneSize } from "./warp.ts";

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
    const [base, bands] = [placedGrid(first), first.bands.length];
    const odd = sources.find((source) => source.bands.length !== bands);
    if (odd)
      throw badArgument(
        `${first.path} has ${plural(bands, "band")}, but ${odd.path} has ${odd.bands.length}.`,
        "Join rasters of one kind.",
      );
    const projection = await projectionOf(base.crs, first.path);
    const places = await context.engine.each(sources, (source) => placesIn(source, projection, centre(base)[0]));
    const [left, top, right, bottom] = boundsOf(places.flat().map(toPixels(base.geotransform))).map(
      Math.round,
    ) as unknown as Bounds;
    const grid = reframed(base, [left, top], right - left, bottom - top);
    requireSaneSize(grid, "Join rasters of neighbouring places.");
    const warped = await context.engine.each(sources, (source) =>
      warpedBands(source, grid, first.path, resampling, context),
    );
    const all = warped.flat();
    if (overlap === "mean" && all.some(holdsCodes))
      throw badArgument("Classes and flags have no mean.", "Use overlap first or last.");
    const meaningOf = (index: number): string =>
      warped[index]?.map(({ meaning }) => `${meaning.quantity} ${meaning.bandName}`).join() ?? "";
    const other = sources.find((_, index) => meaningOf(index) !== meaningOf(0));
    if (other)
      context.findings.warn("is not known to hold the same bands as the first raster.", {
        file: other.path,
        caution: "wrong_partner",
      });
    const exact = overlap !== "mean" && (resampling === "nearest" || all.every(holdsCodes));
    const job = {
      kernel: kernelNamed<typeof mosaic>("mosaic"),
      params: { overlap, bands, extents: places.map((some) => boundsOf(some.map(toPixels(grid.geotransform)))) },
      layers: warped.map(asResults),
      planes: 2 * bands,
      on: { ...first, grid },
    };
    return context.write(output_path, job, await likeSource(all, { exact }, context));
  },
});

import * as z from "zod";
import { badArgument } from "../../../core/errors.ts";
import { LIMITS, requireWithin } from "../../../core/limits.ts";
import { plural } from "../../../core/text.ts";
import { choice, number, optional, shaped } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { areaOf, checkGsd, optionalGsd } from "../common/gsd.ts";

type Pair = [i: number, j: number, distance: number];

/** A tool that finds one object returns its box alone. */
const asListOfBoxes = (value: unknown): unknown =>
  Array.isArray(value) && typeof value[0] === "number" ? [value] : value;

const CORNERS = ["xmin", "ymin", "xmax", "ymax"];

/** Rows with the columns xmin, ymin, xmax and ymax, however they are spelled. */
function boxesInRows(rows: readonly Record<string, unknown>[]): unknown[][] | undefined {
  const columns = CORNERS.flatMap(
    (corner) => Object.keys(rows[0] ?? {}).find((key) => key.toLowerCase().replace(/[^a-z]/g, "") === corner) ?? [],
  );
  return columns.length === CORNERS.length ? rows.map((row) => columns.map((column) => row[column])) : undefined;
}

const bboxes = {
  fromRows: boxesInRows,
  ...shaped(
    "Boxes, each [x_min, y_min, x_max, y_max] in pixels from the top-left corner; or a table or CSV with those columns.",
    () =>
      z.preprocess(
        asListOfBoxes,
        z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])).max(LIMITS.listLength),
      ),
  ),
};

export const boxExpansion = defineTool({
  name: "bbox_expansion",
  summary: "Boxes grown on every side by a distance in metres.",
  details: "Each side moves out by radius/gsd pixels. The boxes are not clipped to the image.",
  unit: "pixels",
  params: { bboxes, radius: number("In metres."), gsd: number("Metres per pixel.") },
  run({ bboxes: boxes, radius, gsd }, context) {
    checkGsd(gsd, context);
    if (gsd === 0) throw badArgument("gsd is 0.", "Give the metres per pixel.");
    const margin = radius / gsd;
    return boxes.map(([left, top, right, bottom]) => [left - margin, top - margin, right + margin, bottom + margin]);
  },
});

export const boxCentres = defineTool({
  name: "bboxes2centroids",
  summary: "The centre [x, y] of each box.",
  unit: "pixels",
  params: { bboxes },
  run: (args) => args.bboxes.map(([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2]),
});

export const distanceExtremes = defineTool({
  name: "centroid_distance_extremes",
  summary: "The closest and farthest pair of points: {min: [i, j, distance], max: […]}.",
  details:
    "Euclidean, in the points' own unit: multiply pixels by the gsd for metres. Indexes count from 0, and ties go to the lowest.",
  params: { centroids: shaped("Points, each [x, y].", () => z.array(z.array(z.number()).min(2).max(3))) },
  run({ centroids: points }, context) {
    if (points.length < context.choose({ standard: 2, earthbench: 1 }))
      throw badArgument(`centroids holds ${plural(points.length, "point")}.`, "Give at least two.");
    if (points.some((point) => point.length !== points[0]?.length))
      throw badArgument("The points differ in length.", "Give each as [x, y].");
    requireWithin("pairwiseValues", points.length, "The number of points", "Take a part of the image.");
    let min: Pair = [0, 0, Number.POSITIVE_INFINITY];
    let max: Pair = [0, 0, Number.NEGATIVE_INFINITY];
    for (const [i, from] of points.entries()) {
      for (let j = i + 1; j < points.length; j++) {
        const distance = Math.sqrt(
          (points[j] as number[]).reduce((sum, to, axis) => sum + (to - (from[axis] as number)) ** 2, 0),
        );
        if (distance < min[2]) min = [i, j, distance];
        if (distance > max[2]) max = [i, j, distance];
      }
    }
    return annotated({ min, max }, { unit: context.originOf("centroids").unit });
  },
});

export const boxArea = defineTool({
  name: "calculate_bbox_area",
  summary: "The total area of boxes, in pixels or m².",
  details: "Σ width × height, times gsd² if given. Overlaps count twice.",
  params: {
    bboxes,
    gsd: optionalGsd,
    bbox_format: optional(
      choice("xywh reads each box as [x, y, width, height]. By default xyxy, but xywh under the earthbench profile.", [
        "xyxy",
        "xywh",
      ]),
    ),
  },
  run({ bboxes: boxes, gsd, bbox_format }, context) {
    const format = bbox_format ?? context.choose({ standard: "xyxy", earthbench: "xywh" });
    const areas = boxes.map(([x, y, third, fourth], index) => {
      const [width, height] = format === "xyxy" ? [third - x, fourth - y] : [third, fourth];
      if (context.profile === "standard" && (width < 0 || height < 0))
        throw badArgument(
          `Box ${index} has a negative width or height as ${format}.`,
          "Check bbox_format and the order of its numbers.",
        );
      return width * height;
    });
    return areaOf(
      areas.reduce((a, b) => a + b, 0),
      gsd,
      context,
    );
  },
});

import * as z from "zod";
import { badArgument, present } from "../../../core/errors.ts";
import type { Grid } from "../../../core/grid.ts";
import { requireWithin } from "../../../core/limits.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { QUANTITIES } from "../../../sensors/quantities.ts";
import { deviationOf, meanOf } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { output, raster, shaped } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import type compassVotes from "./compass-votes.kernel.ts";
import type { Compass, Votes } from "./compass-votes.kernel.ts";
import type giStar from "./gi-star.kernel.ts";
import type { Neighbourhood } from "./gi-star.kernel.ts";

function neighbourhoodOf(
  matrix: readonly number[][],
  context: ToolContext,
): Pick<Neighbourhood, "neighbours" | "halo"> {
  const [rows, columns] = [matrix.length, matrix[0]?.length ?? 0];
  if (columns === 0 || matrix.some((row) => row.length !== columns))
    throw badArgument("weight_matrix is empty, or its rows differ in length.", "Give a rectangle of weights.");
  if (context.profile === "standard" && (rows * columns) % 2 === 0)
    throw badArgument(
      `weight_matrix is ${rows} x ${columns}, so it has no centre.`,
      "Give it odd sides, such as 3 x 3.",
    );
  requireWithin("weightMatrixSide", Math.max(rows, columns), "The side of weight_matrix", "Use a coarser image.");
  const total = (weights: number[]): number => weights.reduce((a, b) => a + b, 0);
  if (Math.abs(total(matrix.flat())) <= Number.EPSILON * total(matrix.flat().map(Math.abs)))
    throw badArgument("The weights of weight_matrix sum to 0.", "Give positive weights, such as 3 x 3 ones.");
  // The original convolves, which flips the matrix.
  const sign = context.choose({ standard: 1, earthbench: -1 });
  const neighbours = matrix.flatMap((row, a) =>
    row.map((weight, b) => ({ down: sign * (a - (rows >> 1)), across: sign * (b - (columns >> 1)), weight })),
  );
  return { neighbours: neighbours.filter(({ weight }) => weight !== 0), halo: Math.max(rows, columns) >> 1 };
}

export const getisOrd = defineTool({
  name: "getis_ord_gi_star",
  summary: "A raster of Getis-Ord Gi* z-scores: hot spots are high, cold spots low.",
  details:
    "Compares each pixel's weighted neighbourhood with the mean and deviation of the whole image, using only valid pixels inside it. Above 1.96 is hot at the 5% level, with no correction for multiple tests.",
  source: "Ord and Getis (1995), Geographical Analysis 27.",
  params: {
    image_path: raster("The image."),
    weight_matrix: shaped("Rows of weights with odd sides, centred on the pixel, such as 3 x 3 ones.", () =>
      z.array(z.array(z.number())),
    ),
    output_path: output("Where to write.", { suffix: "gi_star" }),
  },
  async run({ image_path, weight_matrix, output_path }, context) {
    const { neighbours, halo } = neighbourhoodOf(weight_matrix, context);
    const standard = context.profile === "standard";
    const layer = {
      inputs: { x: context.band(image_path) },
      formula: standard ? "x" : "where(isnan(x), 0, x)",
      precision: "float64",
    } as const;
    const whole = present((await context.engine.summarize(layer, true))[0]);
    // In the original, one infinity spoils the mean.
    const mean = standard || whole.count === whole.total ? meanOf(whole) : Number.NaN;
    const params = {
      neighbours,
      halo,
      mean,
      deviation: deviationOf(whole, 0),
      count: whole.count,
      absent: standard ? Number.NaN : 0,
    };
    const job = { kernel: kernelNamed<typeof giStar>("gi-star"), params, layers: [layer], halo };
    return context.write(output_path, job, { bands: [{ quantity: "z_score" }], earthbenchTag: null });
  },
});

function compassOf({ width, height, geotransform: t, crs }: Grid, context: ToolContext): Compass {
  const upright = { east: [1, 0], north: [0, -1] } as const;
  if (context.profile === "earthbench") return { ...upright, centre: [width >> 1, height >> 1], centreVotes: true };
  const axes = crs && t ? ({ east: [t[1], t[2]], north: [t[4], t[5]] } as const) : upright;
  return { ...axes, centre: [(width - 1) / 2, (height - 1) / 2], centreVotes: false };
}

export const hotspotDirection = defineTool({
  name: "analyze_hotspot_direction",
  summary: "Whether most of a mask's hotspots lie north, south, east or west of its centre.",
  details:
    'Each valid non-zero pixel votes by its offset from the middle of the image, along the map\'s axes; ties go in that order. Without any, it returns "no hotspots found".',
  params: { hotspot_map_path: raster("A mask, non-zero at hotspots.") },
  async run({ hotspot_map_path: map }, context) {
    const x = context.band(map);
    const facts = x.meaning.quantity && QUANTITIES[x.meaning.quantity];
    if (facts && !facts.categorical)
      context.findings.warn(`holds ${facts.label}, not a mask, so every non-zero pixel voted. Threshold it first.`, {
        file: map.path,
        caution: "implausible",
      });
    const layers = [{ inputs: { x }, formula: context.choose({ standard: "x != 0", earthbench: "x == 1" }) }];
    const votes: Votes = { north: 0, south: 0, east: 0, west: 0 };
    const directions = Object.keys(votes) as (keyof Votes)[];
    const job = {
      kernel: kernelNamed<typeof compassVotes>("compass-votes"),
      params: compassOf(map.grid, context),
      layers,
    };
    await context.engine.gather(job, (more) => {
      for (const direction of directions) votes[direction] += more[direction];
    });
    const winner = directions.reduce((best, direction) => (votes[direction] > votes[best] ? direction : best));
    return votes[winner] > 0 ? winner : "no hotspots found";
  },
});

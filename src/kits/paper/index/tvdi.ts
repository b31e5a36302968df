import { range } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type tvdiEdges from "../../../data/tvdi-edges.kernel.ts";
import type { Expression } from "../../../engine/job.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { fitLine } from "../../../stats/trend.ts";
import type { ToolContext } from "../../../toolbox/call/context.ts";
import { output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { TEN_THOUSANDTHS } from "../common/reflectance.ts";

const BINS = 100;
const FEWEST_PIXELS = 100;
const MODIS_LST = { scale: 0.02, offset: 0 };
const edgesKernel = kernelNamed<typeof tvdiEdges>("tvdi-edges");

/** The slopes and intercepts of the dry and wet edges, or undefined where there is too little to fit. */
async function fitEdges(usable: Expression, context: ToolContext): Promise<Record<string, number> | undefined> {
  const { count, min: lowest, max: highest } = present((await context.engine.summarize(usable))[0]);
  if (count < FEWEST_PIXELS || lowest === highest) return undefined;
  const bins = range(BINS).map((bin) => ({
    centre: lowest + ((bin + 0.5) * (highest - lowest)) / BINS,
    coldest: Number.POSITIVE_INFINITY,
    hottest: Number.NEGATIVE_INFINITY,
  }));
  const params = { lowest, highest, count: BINS, closed: context.choose({ standard: true, earthbench: false }) };
  await context.engine.gather({ kernel: edgesKernel, params, layers: [usable] }, ({ coldest, hottest }) => {
    for (const [index, bin] of bins.entries()) {
      bin.coldest = Math.min(bin.coldest, coldest[index] as number);
      bin.hottest = Math.max(bin.hottest, hottest[index] as number);
    }
  });
  const filled = bins.filter((bin) => bin.coldest <= bin.hottest);
  if (filled.length < 2) return undefined;
  const dry = fitLine(filled.map((bin) => [bin.centre, bin.hottest]));
  const wet = fitLine(filled.map((bin) => [bin.centre, bin.coldest]));
  return { drySlope: dry.slope, dryBase: dry.intercept, wetSlope: wet.slope, wetBase: wet.intercept };
}

export const tvdi = defineTool({
  name: "compute_tvdi",
  summary: "TVDI, dryness from 0 (wet) to 1 (dry), from NDVI and surface temperature.",
  details:
    "Fits a dry and a wet edge to the highest and lowest temperature in 100 NDVI bins, and places each pixel between them. Pixels need NDVI in 0..1 and 150..400 K. Integers of an unknown product are scaled as MODIS: NDVI × 0.0001, temperature × 0.02.",
  source: "Sandholt, Rasmussen and Andersen (2002), Remote Sensing of Environment 79.",
  params: {
    ndvi_path: raster("NDVI.", { expects: ["ndvi", "evi"] }),
    lst_path: raster("Surface temperature, in K.", { expects: ["surface_temperature", "brightness_temperature"] }),
    output_path: output("Where to write.", { suffix: "tvdi" }),
  },
  async run({ ndvi_path, lst_path, output_path }, context) {
    const inputs = {
      ndvi: context.band(ndvi_path, { productScaling: TEN_THOUSANDTHS, earthbench: { scaling: TEN_THOUSANDTHS } }),
      lst: context.band(lst_path, { productScaling: MODIS_LST, earthbench: { scaling: MODIS_LST } }),
    };
    const warm = context.choose({ standard: "within(lst, 150, 400)", earthbench: "keep(lst, lst > 0)" });
    const usable = `usable = isfinite(within(ndvi, 0, 1)) and isfinite(${warm}); v = keep(ndvi, usable); t = keep(lst, usable);`;
    const edges = await fitEdges({ inputs, formula: `${usable} v, t` }, context);
    if (!edges) {
      context.findings.warn("too few usable pixels to fit the dry and wet edges, so the output is empty.", {
        file: ndvi_path.path,
        caution: "no_data",
      });
    }
    const span = context.choose({
      standard: "keep(dry - wet, dry > wet)",
      earthbench: "where(dry == wet, 1e-6, dry - wet)",
    });
    const formula = `${usable} dry = drySlope * v + dryBase; wet = wetSlope * v + wetBase; clip((t - wet) / ${span}, 0, 1)`;
    const job = { inputs, formula: edges ? formula : "nan", constants: edges, precision: "float64" } as const;
    return context.write(output_path, job, { bands: [{ quantity: "tvdi" }] });
  },
});

import { range } from "../../../core/collections.ts";
import { EarthAgentError, present } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { FormulaJob, Job, KernelJob } from "../../../engine/job.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { differenceOf } from "../../../sensors/quantities.ts";
import type { OutputBand, ToolContext } from "../../../toolbox/declare/context.ts";
import { allRasters, boolean, type Dataset, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { forSingleBands, stretched } from "../common/image-pixels.ts";
import { sharedMeaning } from "../common/selection.ts";
import type average from "./average.kernel.ts";
import type { Averaging } from "./average.kernel.ts";
import { FILE_LIST_ALIASES } from "./image-params.ts";

/** The finite values of one band of a result. */
interface Extent {
  min: number;
  max: number;
  count: number;
  total: number;
}

/** Several images made into one, band by band. */
interface Combination {
  readonly bands: readonly OutputBand[];
  extents(): Promise<Extent[]>;
  /** With extents, each band is stretched over its own. */
  job(extents?: readonly Extent[]): Job;
}

const OPERAND = { unitGroup: "operands" };
const uint8 = boolean("Stretch each band of the result to 0..255.", { default: false });

/** For each band, that band of every image. */
function stacksOf(images: readonly Dataset[], context: ToolContext): BandInput[][] {
  const first = present(images[0]);
  const other = images.find(({ bands }) => bands.length !== first.bands.length);
  if (other)
    throw new EarthAgentError(
      "grid_mismatch",
      `${first.path} has ${plural(first.bands.length, "band")}, but ${other.path} has ${other.bands.length}.`,
      "Use images with the same bands.",
    );
  return range(first.bands.length).map((index) => images.map((image) => context.band(image, { index })));
}

function widen(extent: Extent, values: Float64Array): void {
  extent.total += values.length;
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    extent.count++;
    if (value < extent.min) extent.min = value;
    if (value > extent.max) extent.max = value;
  }
}

function averageOf(images: readonly Dataset[], context: ToolContext): Combination {
  const stacks = stacksOf(images, context);
  const layers = images.map((_, file) => {
    const inputs = Object.fromEntries(stacks.map((stack, band) => [`b${band}`, present(stack[file])]));
    return { inputs, formula: Object.keys(inputs).join(", "), precision: "float64" } as const;
  });
  const job = (ranges?: readonly Extent[]): KernelJob<Averaging, Float64Array[]> => ({
    kernel: kernelNamed<typeof average>("average"),
    params: { skipsInvalid: context.profile === "standard", ranges },
    layers,
    planes: 3 * stacks.length,
  });
  return {
    bands: stacks.map(sharedMeaning),
    job,
    async extents() {
      const extents = stacks.map(() => ({
        min: Number.POSITIVE_INFINITY,
        max: Number.NEGATIVE_INFINITY,
        count: 0,
        total: 0,
      }));
      await context.engine.gather(job(), (planes) => {
        for (const [band, plane] of planes.entries()) widen(present(extents[band]), plane);
      });
      return extents;
    },
  };
}

/** `order` is `a - b` or `b - a`, of the first and second image. */
function subtraction(
  images: readonly Dataset[],
  order: string,
  context: ToolContext,
  precision?: "float64",
): Combination {
  const stacks = stacksOf(images, context);
  const inputs = Object.fromEntries(
    stacks.flatMap(([a, b], band) => [
      [`a${band}`, present(a)],
      [`b${band}`, present(b)],
    ]),
  );
  const job = (extents?: readonly Extent[]): FormulaJob => {
    const results = stacks.map((_, band) => {
      const difference = `(${order.replace(/[ab]/g, `$&${band}`)})`;
      return extents ? stretched(difference, `low${band}`, `high${band}`) : difference;
    });
    const limits = (extents ?? []).flatMap(({ min, max }, band) => [
      [`low${band}`, min],
      [`high${band}`, max],
    ]);
    return { inputs, formula: results.join(", "), constants: Object.fromEntries(limits), precision };
  };
  return {
    bands: stacks.map((stack) => differenceOf(sharedMeaning(stack))),
    job,
    extents: () => context.engine.summarize(job()),
  };
}

async function writeCombination(
  path: string,
  stretch: boolean,
  context: ToolContext,
  combine: (context: ToolContext) => Combination,
): Promise<string> {
  const { bands, job, extents: measure } = combine(context);
  if (!stretch) return context.write(path, job(), { bands, earthbenchTag: null });
  const extents = await measure();
  // The original casts to 8 bits, which is undefined for NaN.
  if (context.profile === "earthbench" && extents.some(({ count, total }) => count < total))
    return writeCombination(path, stretch, context.asStandard(), combine);
  return context.write(path, job(extents), {
    bands: bands.map(() => ({ description: "stretched to 0..255" })),
    type: context.choose({ standard: "float32", earthbench: "uint8" } as const),
    earthbenchTag: null,
  });
}

export const combiningTools = [
  defineTool({
    name: "calculate_tif_average",
    summary: "The mean of several images, pixel by pixel, as a raster.",
    details:
      "For each band, the mean of the files that are valid at the pixel; invalid only where none is. The files must share a grid and a number of bands.",
    comparesDates: true,
    params: {
      file_list: allRasters("The images.", { aliases: FILE_LIST_ALIASES }),
      output_path: output("Where to write.", { suffix: "mean" }),
      uint8,
    },
    run: (args, context) =>
      writeCombination(args.output_path, args.uint8, context, (own) => averageOf(args.file_list, own)),
  }),
  defineTool({
    name: "calculate_tif_difference",
    summary: "Image B minus image A, as a raster.",
    details: "For each band; the opposite order to subtract. With A the earlier image, a rise is positive.",
    comparesDates: true,
    params: {
      image_a_path: raster("The image to subtract.", OPERAND),
      image_b_path: raster("The image to subtract it from.", OPERAND),
      output_path: output("Where to write.", { suffix: "difference" }),
      uint8,
    },
    run: (args, context) =>
      writeCombination(args.output_path, args.uint8, context, (own) =>
        subtraction([args.image_a_path, args.image_b_path], "b - a", own, "float64"),
      ),
  }),
  defineTool({
    name: "subtract",
    summary: "Image 1 minus image 2, as a raster.",
    details: "For each band; the opposite order to calculate_tif_difference.",
    comparesDates: true,
    params: {
      img1_path: raster("The image to subtract from.", OPERAND),
      img2_path: raster("The image to subtract.", OPERAND),
      output_path: output("Where to write.", { suffix: "difference" }),
    },
    run({ img1_path, img2_path, output_path }, given) {
      const context = forSingleBands([img1_path, img2_path], given);
      const { job, bands } = subtraction([img1_path, img2_path], "a - b", context);
      return context.write(output_path, job(), { bands });
    },
  }),
];

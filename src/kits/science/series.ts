import { rmSync } from "node:fs";
import { mapInOrder, unique } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { commonMeasure, type DatedStep } from "../../data/cube.ts";
import type { Field } from "../../data/fields/field.ts";
import { droughtJob, MOST_MONTHS } from "../../data/series/drought.ts";
import type { Series, SeriesJob } from "../../data/series/job.ts";
import { seriesToWrite } from "../../data/series/job.ts";
import { BREAK_HARMONICS, breaksJob, phenologyJob, SEASON_RULE } from "../../data/series/seasons.ts";
import { SMOOTHERS, SMOOTHING, SMOOTHING_LIMITS, smoothingJob } from "../../data/series/smoothing.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Label } from "../../toolbox/declare/outcome.ts";
import { choice, integer, number, optional, output, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { partPaths } from "../common/part-paths.ts";
import { fieldsOf, inOneMeasure, openStack, selectionParams, stackParams, within } from "../common/stack.ts";
import { labelOfWritten } from "../common/write-fields.ts";

interface Stack extends Series {
  readonly fields: readonly Field[];
}

async function opened(steps: readonly DatedStep[], context: ToolContext): Promise<Stack> {
  const dated = await fieldsOf(steps, context);
  const fields = inOneMeasure(dated.map(({ field }) => field));
  const measure = { ...commonMeasure(fields.map(({ meaning }) => meaning)), bandName: fields[0]?.meaning.bandName };
  return { fields, times: dated.map(({ time }) => time), measure };
}

/** Writes each job's outputs as the bands of one file. Where no pixel has a result, it keeps none. */
async function writeSeries(
  parts: readonly { readonly job: SeriesJob; readonly path: string; readonly date?: string }[],
  { fields }: Stack,
  context: ToolContext,
): Promise<Label[]> {
  const labels = await mapInOrder(parts, 1, async ({ job, path, date = "" }) => {
    const bands = job.outputs.map(({ description, measure }) => ({ ...measure, description }));
    await context.write(path, await seriesToWrite(job, fields, context), { bands, date, masks: true });
    return labelOfWritten(context, date);
  });
  const fullest = context.trace.written.map(({ summaries }) => summaries.reduce((a, b) => (b.count > a.count ? b : a)));
  if (fullest.every(({ count }) => count === 0)) {
    for (const { path } of parts) rmSync(path);
    throw new EarthAgentError("no_data", "No pixel has a result.", `Each needs ${parts[0]?.job.needs}.`);
  }
  for (const summary of fullest) context.used(summary);
  return labels;
}

async function writeOne(job: SeriesJob, stack: Stack, path: string, context: ToolContext): Promise<string> {
  await writeSeries([{ job, path }], stack, context);
  return path;
}

const harmonicsParam = (initial: number): ReturnType<typeof integer> =>
  integer("Waves in the seasonal cycle.", { default: initial, min: 0, max: SMOOTHING_LIMITS.harmonics });
const smoothingParam = (initial: number): ReturnType<typeof number> =>
  number("Whittaker's weight on curvature; 0 only fills gaps.", {
    default: initial,
    min: 0,
    max: SMOOTHING_LIMITS.smoothing,
  });

const OF_STACK = { comparesDates: true, standardOnly: true };

export const smoothStack = defineTool({
  name: "smooth_stack",
  summary: "Smooths each pixel's series and fills its gaps.",
  details:
    "Writes one file with a band for each date. whittaker and harmonic use the true dates. savitzky_golay fills gaps with lines, then takes the dates as evenly spaced. harmonic adds a trend where the dates span two years. Images of one date are averaged.",
  source: "Eilers (2003), Analytical Chemistry 75; Savitzky and Golay (1964), Analytical Chemistry 36.",
  ...OF_STACK,
  params: {
    ...stackParams,
    method: choice("The smoother.", SMOOTHERS, { default: SMOOTHING.method }),
    smoothing: smoothingParam(SMOOTHING.smoothing),
    window: integer("Savitzky-Golay's dates; odd.", {
      default: SMOOTHING.window,
      min: 3,
      max: SMOOTHING_LIMITS.window,
    }),
    order: integer("Of its polynomial.", { default: SMOOTHING.order, min: 0, max: SMOOTHING_LIMITS.order }),
    harmonics: harmonicsParam(SMOOTHING.harmonics),
    output_path: output("Where to write.", { suffix: "smoothed" }),
    ...selectionParams,
  },
  async run(args, context) {
    const stack = await opened(within(await openStack(args, context), args.start, args.end), context);
    return writeOne(smoothingJob(stack, args, context.findings), stack, args.output_path, context);
  },
});

export const phenology = defineTool({
  name: "phenology",
  summary: "When each pixel's growing season starts, peaks and ends, for each year.",
  details:
    "One raster a season-year, with bands start, peak, end, length, peak_value and amplitude. Days count from 1 January of that year, and may be negative or pass 365. The series is smoothed, and start and end are where it crosses the threshold between the year's highest peak and the lowest value within 183 days on that side. Of two crops a year it finds the greener. The rule is this project's own, after TIMESAT's amplitude threshold.",
  ...OF_STACK,
  params: {
    ...stackParams,
    threshold: number("The share of the amplitude.", { default: SEASON_RULE.threshold, min: 0, max: 1 }),
    year: optional(integer("Only the season-year that starts in this year.")),
    start_month: integer("When a season-year starts: 7 or 8 for peaks near New Year.", {
      default: SEASON_RULE.start_month,
      min: 1,
      max: 12,
    }),
    smoothing: smoothingParam(SEASON_RULE.smoothing),
    output_path: output("Where to write. For several years, each is added.", { suffix: "phenology" }),
    ...selectionParams,
  },
  async run(args, context) {
    const stack = await opened(within(await openStack(args, context), args.start, args.end), context);
    const years = unique(phenologyJob(stack, args).outputs.map(({ time }) => present(time).date));
    const names = years.map((year) => ({ suffix: `phenology_${year}` }));
    const paths = partPaths(context, args.output_path, "phenology", names);
    const parts = years.map((date, at) => ({
      job: phenologyJob(stack, { ...args, year: Number(date) }),
      path: present(paths[at]),
      date,
    }));
    const labels = await writeSeries(parts, stack, context);
    const empty = labels.filter(({ valid }) => valid === 0).map(({ date }) => date);
    if (empty.length > 0) context.findings.warn(`No pixel has a whole season in ${empty.join(", ")}.`);
    return annotated(paths, { labels });
  },
});

export const pixelBreaks = defineTool({
  name: "pixel_breaks",
  summary: "When each pixel's series broke from its trend and seasons, as at a clearing, and by how much.",
  details:
    "Finds one break. Band 1 is its date as a decimal year, band 2 the step, and band 3 the gain in BIC; the first two are nodata unless the gain is positive. The first and last 15% of the dates cannot hold it. Serial correlation inflates the gain, so check small ones. It follows bfast01, but with one season throughout.",
  ...OF_STACK,
  params: {
    ...stackParams,
    harmonics: harmonicsParam(BREAK_HARMONICS),
    output_path: output("Where to write.", { suffix: "breaks" }),
    ...selectionParams,
  },
  async run(args, context) {
    const stack = await opened(within(await openStack(args, context), args.start, args.end), context);
    return writeOne(breaksJob(stack, args.harmonics), stack, args.output_path, context);
  },
});

export const droughtIndex = defineTool({
  name: "drought_index",
  summary: "The Standardized Precipitation Index of monthly rain, or the Vegetation Condition Index of NDVI.",
  details:
    "One band a month, each against the baseline's windows that end in that calendar month. start and end limit only the output. SPI fits a gamma distribution and is clipped to ±3.09; it needs 10 years and wants 30. VCI is 0 at the baseline's lowest and 100 at its highest.",
  source:
    "McKee, Doesken and Kleist (1993); Thom (1958), Monthly Weather Review 86; Kogan (1995), Advances in Space Research 15.",
  ...OF_STACK,
  params: {
    ...stackParams,
    index: choice("Which index.", ["SPI", "VCI"]),
    months: optional(integer("The window; by default 3 for SPI and 1 for VCI.", { min: 1, max: MOST_MONTHS })),
    baseline_start: optional(text("The baseline's first month; by default the stack's.")),
    baseline_end: optional(text("Its last.")),
    output_path: output("Where to write.", { suffix: "drought" }),
    ...selectionParams,
  },
  async run(args, context) {
    const stack = await opened(await openStack(args, context), context);
    return writeOne(droughtJob(stack, args, context.findings), stack, args.output_path, context);
  },
});

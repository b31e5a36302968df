import { present } from "../core/errors.ts";
import { droughtJob, MOST_MONTHS } from "../data/series/drought.ts";
import type { Series, SeriesJob, SeriesOutput } from "../data/series/job.ts";
import { seriesFields, seriesNumbers } from "../data/series/job.ts";
import { BREAK_HARMONICS, breaksJob, phenologyJob, SEASON_RULE } from "../data/series/seasons.ts";
import { SMOOTHERS, SMOOTHING, SMOOTHING_LIMITS, smoothingJob } from "../data/series/smoothing.ts";
import { BREAK_METRICS, SEASON_METRICS } from "../stats/series/needs.ts";
import type { Call } from "./call.ts";
import type { Method } from "./method.ts";
import type { Slice, Value } from "./values.ts";
import { datedSlices, Lazy } from "./values.ts";

// Steps that take a whole series: each pixel's, or each zone's.

function seriesOf({ slices, measure }: Value, step: string): Series {
  return { measure, times: datedSlices<unknown>(slices, step).map(({ time }) => time) };
}

/** The outputs of a job that are `kept`, as the times of a value. */
function analysed(
  value: Value,
  job: SeriesJob,
  { host }: Call,
  isKept: (output: SeriesOutput, at: number) => boolean = () => true,
): Value {
  const kept = [...job.outputs.entries()].filter(([at, output]) => isKept(output, at));
  const { measure } = present(kept[0])[1];
  const sliced = <T>(given: readonly Slice<T>[], analyse: (all: T[]) => Promise<T[]>): Slice<T>[] => {
    const results = Lazy.all(given.map(({ content }) => content)).map(analyse);
    return kept.map(([at, { time }]) => ({ time, content: results.map((all) => present(all[at])) }));
  };
  if (value.axis === "space")
    return {
      ...value,
      measure,
      withP: undefined,
      slices: sliced(value.slices, (fields) => seriesFields(job, fields, host)),
    };
  const slices = sliced(value.slices, async (cells) => {
    const rows = await seriesNumbers(
      job,
      cells.map((row) => row.map((cell) => cell.value)),
    );
    return rows.map((row) => row.map((number) => ({ value: number })));
  });
  return { ...value, measure, slices };
}

function droughtStep(index: "SPI" | "VCI", name: string): Method {
  return {
    usage: `.${index.toLowerCase()}(3), or with baseline_start="1991", baseline_end="2020"`,
    least: 0,
    most: 1,
    options: ["baseline_start", "baseline_end"],
    say: (subject, [months]) => `the ${months ? `${months}-month ` : ""}${name} of ${subject}`,
    async apply(value, call) {
      const months = call.has(0) ? await call.whole(0, 1, 1, MOST_MONTHS) : undefined;
      const [baseline_start, baseline_end] = ["baseline_start", "baseline_end"].map((key) =>
        call.has(key) ? call.text(key) : undefined,
      );
      const rule = { index, months, baseline_start, baseline_end };
      return analysed(value, droughtJob(seriesOf(value, index), rule, call.host.findings), call);
    },
  };
}

const SEASON_WORDS: Readonly<Record<string, string>> = {
  start: "day of the season's start",
  peak: "day of the season's peak",
  end: "day of the season's end",
  length: "season's length",
  peak_value: "value at the season's peak",
  amplitude: "season's amplitude",
};

export const SERIES_STEPS: Readonly<Record<string, Method>> = {
  smooth: {
    usage: '.smooth(), .smooth(smoothing=1), .smooth("savitzky_golay", window=7) or .smooth("harmonic")',
    least: 0,
    most: 1,
    options: Object.keys(SMOOTHING_LIMITS),
    say: (subject, [method = SMOOTHING.method]) => `the smoothed (${method}) series of ${subject}`,
    async apply(value, call) {
      const options = {
        method: call.has(0) ? call.choice(0, SMOOTHERS) : SMOOTHING.method,
        smoothing: await call.amount("smoothing", SMOOTHING.smoothing, 0, SMOOTHING_LIMITS.smoothing),
        window: await call.whole("window", SMOOTHING.window, 3, SMOOTHING_LIMITS.window),
        order: await call.whole("order", SMOOTHING.order, 0, SMOOTHING_LIMITS.order),
        harmonics: await call.whole("harmonics", SMOOTHING.harmonics, 0, SMOOTHING_LIMITS.harmonics),
      };
      return analysed(value, smoothingJob(seriesOf(value, "Smoothing"), options, call.host.findings), call);
    },
  },
  phenology: {
    usage: `.phenology("start", start_month=8), or with ${SEASON_METRICS.slice(1).join(", ")}`,
    least: 1,
    options: Object.keys(SEASON_RULE),
    say: (subject, [metric = ""]) => `the ${SEASON_WORDS[metric.toLowerCase()]} in each year of ${subject}`,
    async apply(value, call) {
      const metric = call.choice(0, SEASON_METRICS);
      const rule = {
        threshold: await call.amount("threshold", SEASON_RULE.threshold, 0, 1),
        start_month: await call.whole("start_month", SEASON_RULE.start_month, 1, 12),
        smoothing: await call.amount("smoothing", SEASON_RULE.smoothing, 0, SMOOTHING_LIMITS.smoothing),
      };
      const job = phenologyJob(seriesOf(value, "Phenology"), rule);
      return analysed(value, job, call, ({ description }) => description === metric);
    },
  },
  breaks: {
    usage: '.breaks("date"), .breaks("size") or .breaks("gain")',
    least: 1,
    options: ["harmonics"],
    say: (subject, [metric]) => `the ${metric} of the break in ${subject}`,
    async apply(value, call) {
      const metric = call.choice(0, BREAK_METRICS);
      const harmonics = await call.whole("harmonics", BREAK_HARMONICS, 0, SMOOTHING_LIMITS.harmonics);
      const job = breaksJob(seriesOf(value, "A break"), harmonics);
      return analysed(value, job, call, (_, at) => BREAK_METRICS[at] === metric);
    },
  },
  spi: droughtStep("SPI", "Standardized Precipitation Index"),
  vci: droughtStep("VCI", "Vegetation Condition Index"),
};

import { DAY_MS } from "../../core/calendar.ts";
import { groupBy, range } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Job } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import type { SeriesPlan } from "../../stats/series/analyses.ts";
import type { Summary } from "../../stats/summary.ts";
import { summarizeValues } from "../../stats/summary.ts";
import type { Field, KernelRun } from "../fields/field.ts";
import { kernelFields } from "../fields/field.ts";
import { innerKernel, jobOf } from "../fields/jobs.ts";
import { onOneGrid } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import type seriesKernel from "./series.kernel.ts";
import type { SeriesRun } from "./series.kernel.ts";

// The one way of running over each pixel's series, or each zone's. A job is made from the dates alone.

export interface SeriesOutput {
  readonly measure: Measure;
  readonly description: string;
  readonly time?: Stamp;
}

export interface SeriesJob extends Omit<SeriesPlan, "outputs"> {
  readonly outputs: readonly SeriesOutput[];
  /** What a series needs to get a result, as in "Each pixel needs …". */
  readonly needs: string;
  /** Sees one further result of the analysis, and throws where that shows the values to be unfit. */
  readonly check?: (extra: Summary) => void;
}

/** What is known of a series before it is read. */
export interface Series {
  /** In order. They may repeat. */
  readonly times: readonly Stamp[];
  readonly measure: Measure;
}

export interface Timeline {
  readonly times: readonly Stamp[];
  /** Since 1970. */
  readonly days: readonly number[];
  readonly groups: SeriesPlan["groups"];
}

/** The distinct times of a series of amounts, of which `what` needs at least `fewest`. */
export function timelineOf({ times, measure }: Series, what: string, fewest: number): Timeline {
  if (isCodes(measure) && measure.quantity !== "mask")
    throw new EarthAgentError("wrong_quantity", `${what} needs amounts, and this holds flags or classes.`);
  const groups = [...groupBy(range(times.length), (at) => times[at]?.start).values()];
  if (groups.length < fewest)
    throw new EarthAgentError(
      "no_data",
      `${what} needs at least ${fewest} dates, and there ${groups.length === 1 ? "is" : "are"} ${plural(groups.length, "date")}.`,
      "Use a longer period.",
    );
  const distinct = groups.map(([first]) => present(times[present(first)]));
  return { times: distinct, days: distinct.map(({ start }) => start / DAY_MS), groups };
}

function planOf({ analysis, groups, outputs, check }: SeriesJob): SeriesPlan {
  return { analysis, groups, outputs: outputs.length + (check ? 1 : 0) };
}

/** Each analysis takes about this many times as long as a formula. */
const EFFORT = { quick: 3, slow: 40 };

function runOf(job: SeriesJob, inputs: readonly Field[], many: "written" | "kept"): KernelRun {
  const slices = 4 * job.outputs.length < inputs.length;
  const params: SeriesRun = { ...planOf(job), inputs: inputs.length, results: slices ? "copied" : many };
  return {
    kernel: kernelNamed<typeof seriesKernel>("series"),
    params,
    inputs,
    planes: Math.max(inputs.length, params.outputs) + job.groups.filter(({ length }) => length !== 1).length,
    effort: /whittaker|phenology|correlation/.test(job.analysis.name) ? EFFORT.quick : EFFORT.slow,
    slices,
    watch: job.check && { plane: job.outputs.length, take: job.check },
  };
}

/** A field for each of the job's outputs, from one for each of its times. */
export async function seriesFields(job: SeriesJob, fields: readonly Field[], reader: Reader): Promise<Field[]> {
  const inputs = await onOneGrid(fields, reader);
  return kernelFields(
    present(inputs[0]).grid,
    runOf(job, inputs, "kept"),
    job.outputs.map(({ measure }) => measure),
  );
}

/** The same as a job to write. Where nothing stands between the kernel and the file, windows can be twice as large. */
export async function seriesToWrite(job: SeriesJob, fields: readonly Field[], reader: Reader): Promise<Job> {
  const inputs = await onOneGrid(fields, reader);
  const run = runOf(job, inputs, "written");
  if (run.watch || run.slices) return jobOf(await seriesFields(job, inputs, reader));
  return { ...innerKernel(run), on: present(inputs[0]).grid };
}

/** The same on numbers: a row for each output, from one for each time. */
export async function seriesNumbers(job: SeriesJob, rows: readonly (readonly number[])[]): Promise<number[][]> {
  const { analysePlanes } = await import("../../stats/series/analyses.ts");
  const planes = rows.map((row) => Float64Array.from(row));
  const results = analysePlanes(planes, planOf(job)).map((plane) => [...plane]);
  job.check?.(summarizeValues(present(results.pop()).filter(Number.isFinite)));
  return results;
}

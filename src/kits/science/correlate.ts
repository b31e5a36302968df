import * as z from "zod";
import { lazy, mapInOrder, range, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { describeGrid, sameGrid } from "../../core/grid.ts";
import { LIMITS } from "../../core/limits.ts";
import { plural } from "../../core/text.ts";
import { ownerOf } from "../../data/fields/extents.ts";
import type { Field } from "../../data/fields/field.ts";
import { formulaField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { onOneGrid } from "../../data/fields/regrid.ts";
import { dateOfBand } from "../../data/scenes/bands.ts";
import { seriesFields } from "../../data/series/job.ts";
import { finderIn } from "../../query/pairing.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import { isCoarser, timeStamp } from "../../sensors/stamps.ts";
import type { Fit } from "../../stats/correlation.ts";
import { Correlations, FIT_PARTS, fitOfMoments } from "../../stats/correlation.ts";
import type { Summary } from "../../stats/summary.ts";
import { meanOf } from "../../stats/summary.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Arguments, Param, Source } from "../../toolbox/declare/params.ts";
import { allSources, integer, output } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { layersOfSource, runQuery, stepsOfPlan } from "../common/sources.ts";
import { fieldsOf, inOneMeasure, openStack, selectionParams, stackParams, within } from "../common/stack.ts";
import { writeFields } from "../common/write-fields.ts";

type Given = readonly (Source | number | null)[];

/** One of the two things that are compared. Each of its items may have a time. */
interface Side {
  readonly items: readonly (number | Field)[];
  readonly times?: readonly Stamp[];
}

const items = lazy(() => z.array(z.union([z.number(), z.string(), z.null()])).max(LIMITS.listLength));
const sideParam = (description: string): Param<Given> => ({ ...allSources(description), schema: items });

const params = {
  a: sideParam("A list of numbers, a stack, one image, or a query."),
  b: sideParam("The same kind."),
  lag: integer("Pairs a with b this many steps later.", { default: 0 }),
  dates: stackParams.dates,
  output_path: output("Where to write, for stacks.", { suffix: "correlation" }),
  ...selectionParams,
};

const datedIfAll = (times: readonly (Stamp | undefined)[]): Side["times"] =>
  times.every((time) => time !== undefined) ? times : undefined;

async function sideOfQuery(query: string, output: string, context: ToolContext): Promise<Side> {
  const plan = await runQuery(query, context, output);
  const { value } = plan;
  const times = datedIfAll(value.slices.map(({ time }) => time));
  if (value.axis === "space")
    return { times, items: await mapInOrder(stepsOfPlan(plan, context), 1, ({ open }) => open()) };
  const cells = await mapInOrder(value.slices, 1, ({ content }) => content.get());
  return { times: value.zones ? undefined : times, items: cells.flat().map((cell) => cell.value) };
}

async function sideOf(name: "a" | "b", args: Arguments<typeof params>, context: ToolContext): Promise<Side> {
  const given = args[name];
  const [first] = given;
  if (typeof first === "string" && given.length === 1) return sideOfQuery(first, args.output_path, context);
  if (given.every((item) => item === null || typeof item === "number")) {
    const { labels = [] } = context.originOf(name);
    const dates = unique(labels.flatMap(({ date }) => date ?? []));
    const times = dates.length === given.length ? dates.map(timeStamp) : undefined;
    return { items: given.map((item) => item ?? Number.NaN), times };
  }
  const stack = given.filter((item) => typeof item === "object" && item !== null);
  if (stack.length < given.length) throw badArgument(`${name} mixes kinds.`, "Give numbers, files or one query.");
  if (args.dates !== undefined || stack.every((file) => dateOfBand(file, 0) || (file.date && stack.length > 1))) {
    const steps = await fieldsOf(await openStack({ ...args, stack }, context), context);
    return { times: steps.map(({ time }) => time), items: inOneMeasure(steps.map(({ field }) => field)) };
  }
  const layers = await mapInOrder(stack, 1, (file) => layersOfSource(file, context, args));
  return {
    items: layers.flatMap((bands) => (args.band ? (bands[args.band - 1] ?? []) : bands)).map(({ field }) => field),
  };
}

/** For each step that both have, the positions of each one's items of that step. */
function commonSteps(a: Side, b: Side, { start, end }: { start?: string; end?: string }): [number[], number[]][] {
  if (!a.times || !b.times || (a.items.length === 1 && b.items.length === 1)) {
    if (a.items.length === b.items.length) return range(a.items.length).map((at) => [[at], [at]]);
    const problem = `a has ${plural(a.items.length, "item")}, but b has ${b.items.length}.`;
    throw new EarthAgentError("unpaired_lists", problem, "Give lists of one length, or dated ones.");
  }
  const coarse = isCoarser(present(b.times[0]).precision, present(a.times[0]).precision) ? b.times : a.times;
  const distinct = [...new Map(coarse.map((time) => [time.label, { time }])).values()].sort(
    (x, y) => x.time.start - y.time.start,
  );
  const steps = within(distinct, start, end).map(({ time }) => time);
  const find = finderIn(steps);
  const common = steps.map((): [number[], number[]] => [[], []]);
  for (const [side, times] of [a.times, b.times].entries()) {
    for (const [at, time] of times.entries()) {
      const positions = common[find(time) ?? -1]?.[side];
      if (positions?.some((other) => times[other]?.start !== time.start))
        throw badArgument(
          "One of a and b has finer dates than the other.",
          "Give both the same step, as with .mean(month).",
        );
      positions?.push(at);
    }
  }
  const shared = common.filter((sides) => sides.every(({ length }) => length > 0));
  if (shared.length > 0) return shared;
  throw new EarthAgentError("no_data", "a and b share no date.", "Give both the same step, as with .mean(month).");
}

async function requireOneGrid(a: Field, b: Field): Promise<void> {
  if (await sameGrid(a.grid, b.grid)) return;
  const problem = [a, b].map((field) => `${ownerOf(field).path} is ${describeGrid(field.grid)}`).join(", but ");
  throw new EarthAgentError(
    "grid_mismatch",
    `${problem}.`,
    'Put the finer on the coarser grid, with align_raster or x.on(y, "average"), so that no pixel counts twice.',
  );
}

async function fitOfImages(fields: readonly Field[], context: ToolContext): Promise<Fit> {
  const [x, y] = (await onOneGrid(fields, context)) as [Field, Field];
  const parts = ["keep(x, isfinite(y))", "keep(y, isfinite(x))"].map((formula) => formulaField(formula, { x, y }));
  const [ofX, ofY] = (await context.engine.summarize(jobOf(parts), true)) as [Summary, Summary];
  const means = { meanX: meanOf(ofX), meanY: meanOf(ofY) };
  const product = formulaField("(x - meanX) * (y - meanY)", { x, y, ...means });
  const { sum: xy } = present((await context.engine.summarize(jobOf([product])))[0]);
  const squares = ({ min, max, m2 }: Summary): number => (max > min ? m2 : 0);
  return fitOfMoments({ count: context.used(ofX).count, ...means, xx: squares(ofX), yy: squares(ofY), xy });
}

export const correlate = defineTool({
  name: "correlate",
  summary: "Pearson's r, slope and p between two series or two images, or pixel by pixel between two stacks.",
  details:
    "Dated inputs are cut to their common dates, then paired at the lag, and then gaps are dropped. Series and single images give {r, slope, intercept, p, n}, where the slope is of b on a. Stacks give a raster with bands r, slope, p and n. p takes the pairs to be independent, which seasons and neighbouring pixels are not: correlate anomalies.",
  comparesDates: true,
  standardOnly: true,
  params,
  async run(args, context) {
    const [a, b] = [await sideOf("a", args, context), await sideOf("b", args, context)];
    const [firstA, firstB] = [a.items[0] ?? 0, b.items[0] ?? 0];
    if (typeof firstA !== typeof firstB)
      throw badArgument("One of a and b is numbers, and the other rasters.", "Use the query x.corr(series, time).");
    const steps = commonSteps(a, b, args);
    if (steps.length < Math.max(a.items.length, b.items.length))
      context.findings.note(`a and b have ${plural(steps.length, "date")} in common.`);
    const pairs = steps.flatMap(([own], at) => {
      const later = steps[at + args.lag];
      return later ? [[own, later[1]] as const] : [];
    });
    if (pairs.length === 0)
      throw badArgument(
        `A lag of ${args.lag} leaves no pair of ${plural(steps.length, "step")}.`,
        "Give a shorter one.",
      );
    context.findings.note("p takes the pairs to be independent. Serial or spatial correlation makes it too small.");
    if (typeof firstA === "number" || typeof firstB === "number") {
      const fit = new Correlations(1);
      for (const [[x = 0], [y = 0]] of pairs) fit.add(0, a.items[x] as number, b.items[y] as number);
      return fit.fit(0);
    }
    await requireOneGrid(firstA, firstB);
    const fields = [...a.items, ...b.items] as Field[];
    if (fields.length === 2) return fitOfImages(fields, context);
    const [ofA, ofB] = [firstA.meaning.unit, firstB.meaning.unit];
    const units = { r: "1", slope: ofA && ofB && (ofA === "1" ? ofB : `${ofB} per ${ofA}`), p: "1", n: undefined };
    const job = {
      analysis: { name: "correlation", pairs: pairs.length },
      groups: [...pairs.map(([own]) => own), ...pairs.map(([, later]) => later.map((at) => a.items.length + at))],
      outputs: FIT_PARTS.map((part) => ({ description: part, measure: { unit: units[part] } })),
      needs: "3 pairs of values that vary",
    } as const;
    const results = await seriesFields(job, fields, context);
    const { valid } = await writeFields(args.output_path, results, context, {
      bands: job.outputs,
      date: "",
      masks: true,
    });
    if (valid === 0) context.findings.warn(`No pixel has ${job.needs}.`, { caution: "no_data" });
    return args.output_path;
  },
});

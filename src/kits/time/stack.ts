import { basename } from "node:path";
import * as z from "zod";
import { groupBy, range, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { sameGrid } from "../../core/grid.ts";
import { LIMITS } from "../../core/limits.ts";
import { listSome, plural } from "../../core/text.ts";
import { givenDates, requireDate } from "../../data/given-dates.ts";
import type { Expression } from "../../engine/job.ts";
import { dateInName, type IsoDate, isBetween } from "../../sensors/dates.ts";
import type { BandInput, ToolContext } from "../../toolbox/call/context.ts";
import {
  type Arguments,
  allRasters,
  type Dataset,
  integer,
  optional,
  shaped,
  text,
} from "../../toolbox/declare/params.ts";

export const stackParams = {
  stack: allRasters("One file a date, or files whose bands are dates, such as NetCDF."),
  dates: optional(
    shaped("Where names and band descriptions have none: a date for each file or band, or a text file of them.", () =>
      z.union([z.array(z.string()), z.string()]),
    ),
  ),
};

export const selectionParams = {
  start: optional(text("The first date to use: 2016, 2016-07 or 2016-07-27.")),
  end: optional(text("The last.")),
  band: optional(integer("For dated files of several bands: which, from 1.", { min: 1 })),
};

export type StackArguments = Arguments<typeof stackParams & typeof selectionParams>;

/** One date of a stack. */
export interface Step {
  readonly date: IsoDate;
  readonly input: BandInput;
}

export interface Stack {
  /** In order of date. */
  readonly steps: readonly Step[];
  /** The raster whose grid results have. */
  readonly on: Dataset;
}

/** R writes X2000.02.18. A bare number in a description, such as a wavelength, is a year only if it stands alone. */
function dateOfBand({ bands }: Dataset, index: number): IsoDate | undefined {
  const description = (bands[index]?.description ?? "").replace(/^X(?=\d)/, "").replaceAll("/", "-");
  const date = dateInName(description);
  return date?.length === 4 && date !== description ? undefined : date;
}

function slotsOf({ stack, band }: StackArguments): { file: Dataset; index: number; date?: IsoDate }[] {
  return stack.flatMap((file) => {
    if (band !== undefined) return [{ file, index: band - 1, date: dateOfBand(file, band - 1) ?? file.date }];
    const indexes = range(file.bands.length).filter((index) => index !== file.alphaBand);
    const slots = indexes.map((index) => ({ file, index, date: dateOfBand(file, index) }));
    if (slots.length === 1) return [{ file, index: 0, date: dateOfBand(file, 0) ?? file.date }];
    if (stack.length === 1 || slots.every(({ date }) => date)) return slots;
    throw badArgument(`${file.path} has ${slots.length} bands, and they are not dates.`, "Choose one with band.");
  });
}

/** The steps from `start` to `end`, of which there must be some. */
export function within(steps: readonly Step[], start: string | undefined, end: string | undefined): Step[] {
  const [from, to] = [start, end].map((word) => (word === undefined ? word : requireDate(word, "the range of dates")));
  const kept = steps.filter(({ date }) => isBetween(date, from, to));
  if (kept.length > 0) return kept;
  const problem = `The stack has no date from ${from ?? "its start"} to ${to ?? "its end"}.`;
  throw new EarthAgentError("no_data", problem, `It runs from ${steps[0]?.date} to ${steps.at(-1)?.date}.`);
}

function requireOneVariable(steps: readonly Step[]): void {
  const meanings = steps.map(({ input }) => input.meaning);
  for (const key of ["quantity", "bandName"] as const) {
    const kinds = unique(meanings.flatMap((meaning) => meaning[key] ?? []));
    if (kinds.length < 2) continue;
    throw new EarthAgentError("wrong_quantity", `The stack mixes ${listSome(kinds)}.`, "Narrow it to one variable.");
  }
}

/** Dates every band of a stack, and orders them. Neither `start` nor `end` applies yet. */
export async function openStack(args: StackArguments, context: ToolContext): Promise<Stack> {
  const slots = slotsOf(args);
  const dates =
    args.dates === undefined ? slots.map(({ date }) => date) : await givenDates(args.dates, context.workspace);
  if (dates.length !== slots.length) {
    const problem = `The stack has ${plural(slots.length, "image")}, but there are ${plural(dates.length, "date")}.`;
    throw new EarthAgentError("unpaired_lists", problem, "Give one date for each file or band, in order.");
  }
  const undated = unique(slots.filter((_, at) => !dates[at]).map(({ file }) => basename(file.path)));
  if (undated.length > 0)
    throw badArgument(
      `No dates were found for ${listSome(undated)}.`,
      "Give dates: a list, or a text file with one a line.",
    );
  const steps = slots
    .map(({ file, index }, at) => ({ date: present(dates[at]), input: context.band(file, { index, aligned: true }) }))
    .sort((a, b) => a.date.localeCompare(b.date, "en"));
  requireOneVariable(steps);
  const repeated = unique(steps.filter(({ date }, at) => date === steps[at - 1]?.date).map(({ date }) => date));
  if (repeated.length > 0)
    context.findings.warn(`The stack has several images of ${listSome(repeated)}. Check that it holds one variable.`);
  const on = present(steps[0]).input.raster;
  for (const file of args.stack) {
    if (await sameGrid(on.grid, file.grid)) continue;
    context.findings.warn(`lies on another grid than ${basename(on.path)}, and was read onto that one.`, {
      file: file.path,
    });
  }
  return { steps, on };
}

/** Layers whose results are the steps, in order. Neighbours in one file share a layer, so a block is decoded once. */
export function layersOf(steps: readonly Step[]): Expression[] {
  let [layer, size] = [0, 0];
  const runs = groupBy(steps.entries(), ([at, { input }]) => {
    if (input.raster !== steps[at - 1]?.input.raster || size === LIMITS.bandsInFormula) [layer, size] = [layer + 1, 0];
    size++;
    return layer;
  });
  return [...runs.values()].map((run) => {
    const inputs = Object.fromEntries(run.map(([at, { input }]) => [`t${at}`, input]));
    return {
      inputs,
      formula: Object.keys(inputs)
        .map((name) => `finite(${name})`)
        .join(", "),
    };
  });
}

import * as z from "zod";
import { mapValues } from "../../core/collections.ts";
import { badArgument } from "../../core/errors.ts";
import { isRecord, quote, tryParseJson } from "../../core/json.ts";
import { requireWithin } from "../../core/limits.ts";
import type { BandInput } from "../../data/fields/field.ts";
import { NAMED_CONSTANTS } from "../../engine/formula/functions.ts";
import { parseFormula, type Term } from "../../engine/formula/parse.ts";
import { isCodes } from "../../sensors/meaning.ts";
import { differenceOf } from "../../sensors/quantities.ts";
import { isTemperature } from "../../sensors/units.ts";
import type { OutputBand, ToolContext } from "../../toolbox/declare/context.ts";
import { type Dataset, namedRasters, optional, output, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { checkFormula } from "./formula-checks.ts";

const TESTS = /^([<>]=?|[=!]=|and|or|not|isnan|isfinite)$/;
const TRUTH: OutputBand = { quantity: "mask", description: "1 where the expression holds" };

/** What a term measures, where that follows from its inputs. Any other arithmetic may have changed the unit. */
function meaningOfTerm(term: Term, scope: ReadonlyMap<string, OutputBand | undefined>): OutputBand | undefined {
  if (term.kind !== "call") return term.kind === "name" ? scope.get(term.name) : undefined;
  if (TESTS.test(term.name)) return TRUTH;
  const chosen = {
    keep: [0],
    within: [0],
    finite: [0],
    where: [1, 2],
    min: term.args.keys(),
    max: term.args.keys(),
    "-": [0, 1],
  }[term.name];
  const operands = Array.from(chosen ?? [], (index) => term.args[index]).filter(
    (arg) => !(arg?.kind === "name" && arg.name === "nan"),
  );
  const [first, ...others] = operands.map((arg) => arg && meaningOfTerm(arg, scope));
  if (
    !first ||
    others.some(
      (other) =>
        other?.quantity !== first.quantity || other?.unit !== first.unit || (other === TRUTH) !== (first === TRUTH),
    )
  )
    return undefined;
  return term.name === "-" ? differenceOf(first) : first;
}

/** Inputs of a formula may differ in unit, so only those that could be mistaken for each other are compared. */
function inputNamed(name: string, dataset: Dataset, band: number, context: ToolContext): BandInput {
  const input = context.band(dataset, { index: band - 1 });
  const { unit = "1" } = input.meaning;
  const unitGroup = isCodes(input.meaning) ? name : isTemperature(unit) ? "temperature" : `in ${unit}`;
  return { ...input, unitGroup };
}

export const bandMath = defineTool({
  name: "band_math",
  summary: "A raster from any formula over named bands, such as (nir - red) / (nir + red).",
  details:
    "Has + - * / ^, comparisons, and, or, not, abs, sqrt, log, log10, exp, sin, cos, tan, asin, acos, atan, atan2, radians, degrees, floor, ceil, round, min, max, clip, where(test, a, b), keep(x, test), isnan and bits(x, mask). Values are in physical units. Nodata and division by zero give nodata. A test gives a mask of 1 and 0; commas give several bands.",
  comparesDates: true,
  params: {
    expression: text("The formula.", { aliases: ["formula"] }),
    inputs: namedRasters(
      'A raster for each name, all on one grid: {"nir": "b5.tif"}. Patterns and results of several files pair by time.',
    ),
    output_path: output("Where to write.", { suffix: "math" }),
    bands: optional(
      shaped('Bands other than the first, counted from 1: {"nir": 4}.', () => z.record(z.string(), z.int().min(1))),
    ),
    constants: optional(shaped("Named numbers, such as an earlier result.", () => z.record(z.string(), z.number()))),
    unit: optional(text("The result's unit.")),
  },
  rewrite(args) {
    const inputs = typeof args.inputs === "string" ? tryParseJson(args.inputs) : args.inputs;
    if (!isRecord(inputs) || !Object.values(inputs).some(isRecord)) return args;
    const entries = Object.entries(inputs).flatMap(([name, input]) => (isRecord(input) ? [{ name, input }] : []));
    const odd = entries.find(({ input }) => Object.keys(input).some((key) => key !== "path" && key !== "band"));
    if (odd)
      throw badArgument(
        `The input ${odd.name} is ${quote(odd.input)}.`,
        'Give a path, or {"path": "a.tif", "band": 2}.',
      );
    const bands = Object.fromEntries(
      entries.flatMap(({ name, input }) => (input.band == null ? [] : [[name, input.band]])),
    );
    const given = typeof args.bands === "string" ? tryParseJson(args.bands) : args.bands;
    return {
      ...args,
      inputs: mapValues(inputs, (input) => (isRecord(input) ? input.path : input)),
      bands: { ...(given as object), ...bands },
    };
  },
  async run({ expression, inputs: datasets, output_path, bands = {}, constants, unit }, context) {
    const stray = Object.keys(bands).find((name) => !Object.hasOwn(datasets, name));
    if (stray)
      throw badArgument(
        `bands names ${quote(stray)}, which is not an input.`,
        `Use: ${Object.keys(datasets).join(", ")}.`,
      );
    const bandOf = new Map(Object.entries(bands));
    const inputs = mapValues(datasets, (dataset, name) => {
      if (Object.hasOwn(NAMED_CONSTANTS, name))
        throw badArgument(`${name} is a constant.`, "Give that input another name.");
      if (dataset.bands.length > 1 && !bandOf.has(name))
        context.findings.warn(`has ${dataset.bands.length} bands, and ${name} is its first. Choose one in bands.`, {
          file: dataset.path,
        });
      return inputNamed(name, dataset, bandOf.get(name) ?? 1, context);
    });
    const scope = new Map<string, OutputBand | undefined>(
      Object.entries(inputs).map(([name, { meaning }]) => [name, { quantity: meaning.quantity, unit: meaning.unit }]),
    );
    const { definitions, results } = parseFormula(expression);
    requireWithin("bandsInFormula", results.length, "The number of results", "Write them in several calls.");
    for (const [name, term] of definitions) scope.set(name, meaningOfTerm(term, scope));
    const meanings = results.map((term) => meaningOfTerm(term, scope));
    const storage = meanings.every((meaning) => meaning === TRUTH) ? ({ type: "uint8", nodata: 255 } as const) : {};
    const written = meanings.map((meaning) => (unit && unit !== meaning?.unit ? { unit } : (meaning ?? {})));
    const path = await context.write(
      output_path,
      { inputs, formula: expression, constants },
      { ...storage, bands: written, masks: /\b(keep|nan)\b/.test(expression) },
    );
    for (const term of [...definitions.map(([, defined]) => defined), ...results])
      checkFormula(term, new Map(Object.entries(inputs)), context);
    return path;
  },
});

import { basename } from "node:path";
import { mapValues } from "../../core/collections.ts";
import type { Findings } from "../../core/findings.ts";
import { brief } from "../../core/text.ts";
import type { Warp } from "../../engine/warp.ts";
import { isCodes } from "../../sensors/meaning.ts";
import { type Reduction, STATISTICS } from "../../stats/statistics.ts";
import type { Field, KernelRun } from "./field.ts";

// A pixel's count of people belongs to that pixel alone. Repeated onto finer pixels, it is counted many times.

const word = (words: string): RegExp => new RegExp(`(?<![a-z])(?:${words})(?![a-z])`, "i");
const COUNTED = word(
  "pop|population|people|persons|inhabitants|residents|households|ppp|worldpop|landscan|livestock|counts? per pixel",
);
const NOT_A_TOTAL = word(
  "dens|density|pd|per(?! pixel| cell)|km|ha|share|fraction|percent|pct|rate|mask|class|classes",
);

/** What a band that was resampled by `sum` says of itself, if it said nothing before. */
export const COUNT_DESCRIPTION = "count per pixel";

/** Pixels within this ratio of areas keep a total well enough. */
const SAME_SIZE = 1.01;

/** The operands that the result of a query's operator is an amount of. */
function amountsIn({ node }: Field): Field[] {
  if (node.kind !== "formula" || node.formula.definitions.length > 0) return [];
  const [term] = node.formula.results;
  if (term?.kind !== "call" || !/^([-+*/]|keep|where|negate|abs)$/.test(term.name)) return [];
  const operands = term.args.slice(term.name === "where" ? 1 : 0, /keep|\//.test(term.name) ? 1 : undefined);
  return operands.flatMap((operand) => {
    const input = operand.kind === "name" ? node.inputs[operand.name] : undefined;
    return typeof input === "object" && !isCodes(input.meaning) ? [input] : [];
  });
}

/** Mosaics and composites give more of what they are given. */
function passesAmounts({ kernel, params }: KernelRun): boolean {
  if (kernel.name !== "over-time") return kernel.name === "mosaic";
  return /level|total/.test(STATISTICS[(params as { reduction: Reduction }).reduction.statistic].gives);
}

/** Whether a field holds counts, as far as its names and its unit tell. */
export function holdsCounts(field: Field): boolean {
  const { node } = field;
  const { quantity = "difference", unit = "" } = field.meaning;
  if (quantity !== "difference" || (unit && !/^(count|number|1)$/i.test(unit) && !COUNTED.test(unit))) return false;
  if (node.kind === "warped") return node.warp.method !== "fraction" && holdsCounts(node.field);
  if (node.kind === "kernel") return passesAmounts(node.run) && node.run.inputs.every(holdsCounts);
  if (node.kind === "formula") {
    const [term] = node.formula.results;
    const divisor = term?.kind === "call" && term.name === "/" ? term.args[1] : undefined;
    return (
      !(divisor?.kind === "name" && typeof node.inputs[divisor.name] === "object") && amountsIn(field).some(holdsCounts)
    );
  }
  const { raster, reading } = node.input;
  const names = `${basename(raster.path)} ${raster.bands[reading.band]?.description ?? ""} ${unit}`;
  return COUNTED.test(names) && !NOT_A_TOTAL.test(names);
}

/** How many times a warp multiplies a total, where it does. */
function growthUnder({ method, span: [across, down] }: Warp): string | undefined {
  const growth = 1 / (across * down);
  if (method === "sum" || method === "fraction" || (growth < SAME_SIZE && growth > 1 / SAME_SIZE)) return undefined;
  return growth > 1 ? `about ${brief(growth, 3)} times too high` : `about ${brief(1 / growth, 3)} times too low`;
}

export function warnIfTotalChanges(field: Field, warp: Warp, findings: Findings): void {
  const growth = growthUnder(warp);
  if (growth && holdsCounts(field))
    findings.warn(`seems to hold counts, and ${warp.method} makes their total ${growth}. Resample by sum to keep it.`, {
      file: field.files[0],
      caution: "unequal_pixels",
    });
}

/** Bytes are as a rule masks or classes, and what has a quantity or a unit is no count. */
function mayBeCounts({ node, meaning }: Field): boolean {
  return node.kind === "stored" && !meaning.quantity && !meaning.unit && node.input.raster.layout.bits > 8;
}

/**
 * A field in which the counts that were moved to meet other pixels are shared out by area, not repeated.
 * Where it `isSummed`, other amounts that were repeated draw a warning.
 */
export function keepingTotals(field: Field, findings: Findings, isSummed: boolean): Field {
  const { node } = field;
  if (node.kind === "formula") {
    const amounts = amountsIn(field);
    const counts = amounts.filter(holdsCounts);
    const chosen = counts.length > 0 || !isSummed ? counts : amounts;
    if (chosen.length === 0) return field;
    const inputs = mapValues(node.inputs, (input) =>
      typeof input === "object" && chosen.includes(input) ? keepingTotals(input, findings, isSummed) : input,
    );
    return chosen.every((each) => Object.values(inputs).includes(each))
      ? field
      : { ...field, node: { ...node, inputs } };
  }
  if (node.kind === "kernel" && passesAmounts(node.run)) {
    const inputs = node.run.inputs.map((input) => keepingTotals(input, findings, isSummed));
    const isSame = inputs.every((input, at) => input === node.run.inputs[at]);
    return isSame ? field : { ...field, node: { ...node, run: { ...node.run, inputs } } };
  }
  if (node.kind !== "warped" || !node.isUnasked) return field;
  const growth = growthUnder(node.warp);
  const [file] = field.files;
  if (holdsCounts(node.field)) {
    if (!growth && !node.warp.projections) return field;
    findings.note("holds counts, so each pixel's was shared out by area on the other grid.", file);
    const inner = keepingTotals(node.field, findings, isSummed);
    return { ...field, node: { ...node, field: inner, warp: { ...node.warp, method: "sum" } } };
  }
  if (growth && isSummed && mayBeCounts(node.field))
    findings.warn(
      `was moved to pixels of another size. If it holds counts, the sum is ${growth}: use .on(other, "sum") to keep their total.`,
      { file, caution: "unequal_pixels" },
    );
  return field;
}

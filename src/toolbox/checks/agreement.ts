import { groupBy } from "../../core/collections.ts";
import type { Findings } from "../../core/findings.ts";
import { brief, listSome } from "../../core/text.ts";
import { applyScale } from "../../engine/formula/program.ts";
import { COLDEST_KELVIN, QUANTITIES } from "../../sensors/quantities.ts";
import type { Argument } from "../call/arguments.ts";
import type { Observation } from "../declare/context.ts";

// Checks that a call's arguments fit each other, and the data.

/** Lists of numbers pair by position, which shifts two series that lack different dates. */
function checkSeriesDates(args: readonly Argument[], findings: Findings): void {
  const [first, ...others] = args.filter(({ param, origin }) => !param.role && origin?.labels);
  const labels = first?.origin?.labels ?? [];
  const places = new Map(labels.map(({ date }, index) => [date, index]));
  const files = new Set(labels.map(({ file }) => file));
  for (const { name, origin } of others) {
    // Two slices of one series are shifted on purpose.
    const shifted = (origin?.labels ?? []).filter(
      ({ date, file }, index) => date && places.has(date) && labels[index]?.date !== date && !files.has(file),
    );
    if (shifted.length === 0) continue;
    const dates = listSome(shifted.flatMap(({ date }) => date ?? []));
    const text = `${first?.name} and ${name} were paired by position, but have ${dates} in different places. Select the same dates for both.`;
    findings.warn(text, { caution: "wrong_partner" });
  }
}

function couldBeValueOf(threshold: number, { meaning, stored }: Observation): boolean {
  const { unit, quantity, scale, offset } = meaning;
  if (unit === "°C") return threshold < COLDEST_KELVIN;
  // A difference is in K too, and is known by its small values.
  if (unit === "K")
    return threshold >= COLDEST_KELVIN || !(applyScale(stored.min, scale, offset) > 0.9 * COLDEST_KELVIN);
  const [low, high] = (quantity && QUANTITIES[quantity].plausible) || [-Infinity, Infinity];
  return threshold >= Math.min(low, 0) && threshold <= high;
}

/** Warns of a threshold that none of the bands could hold: 30 for kelvins, or 5000 for NDVI. */
export function checkThreshold(name: string, value: number, bands: readonly Observation[], findings: Findings): void {
  if (bands.length === 0 || bands.some((band) => couldBeValueOf(value, band))) return;
  const { unit, quantity } = bands[0]?.meaning ?? {};
  const held = unit && unit !== "1" ? `in ${unit}` : `${quantity && QUANTITIES[quantity].label}, already scaled`;
  findings.warn(`${name} is ${brief(value)}, but the values are ${held}. Give it in their unit.`, {
    caution: "mixed_units",
  });
}

function checkThresholds(args: readonly Argument[], observations: readonly Observation[], findings: Findings): void {
  if (args.some(({ name, value }) => name === "uint8" && value)) return;
  for (const { name, value, param } of args) {
    if (!param.isThreshold || value === undefined) continue;
    // A list of breaks may well start or end beyond the values.
    const [middle] = Array.isArray(value) ? value.slice(value.length >> 1) : [value];
    checkThreshold(Array.isArray(value) ? `One of ${name}` : name, middle as number, observations, findings);
  }
}

/** A stack's first band easily passes for the whole file. */
function checkBandChoice(args: readonly Argument[], observations: readonly Observation[], findings: Findings): void {
  const choice = args.find(({ name }) => name === "band" || name === "band_index");
  if (!choice || choice.given) return;
  for (const [dataset, read] of groupBy(observations, (observation) => observation.dataset)) {
    const count = dataset.bands.length - Number(dataset.alphaBand !== undefined);
    // A range of dates may well select one band of a stack.
    const isByDate =
      args.some(({ name, given }) => given && /^(start|end)$/.test(name)) &&
      /^\d{4}/.test(dataset.bands[0]?.description ?? "");
    if (count > 1 && read.length === 1 && !isByDate)
      findings.warn(`has ${count} bands, and only the first was used. Choose one with ${choice.name}.`, {
        file: dataset.path,
      });
  }
}

export function checkAgreement(
  args: readonly Argument[],
  observations: readonly Observation[],
  findings: Findings,
): void {
  checkSeriesDates(args, findings);
  checkThresholds(args, observations, findings);
  checkBandChoice(args, observations, findings);
}

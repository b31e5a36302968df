import { agreed, range } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Findings } from "../core/findings.ts";
import { brief } from "../core/text.ts";
import { COLDEST_KELVIN, differenceOf, QUANTITIES } from "../sensors/quantities.ts";
import type { Conversion } from "../sensors/units.ts";
import { conversion, isTemperature, unitsLike, ZERO_CELSIUS } from "../sensors/units.ts";
import { badQuery } from "./errors.ts";
import type { Kind } from "./values.ts";

// Units are carried through arithmetic and checked. One that can no longer be known is dropped, never guessed.

export const CONDITION: Kind = { quantity: "mask" };
const PLAIN: Kind = { unit: "1" };

export const isCondition = ({ quantity }: Kind): boolean => quantity === "mask";
const isDifference = ({ quantity }: Kind): boolean => /difference$|^trend$/.test(quantity ?? "");
const levelsIn = (kind: Kind): number => kind.levels ?? Number(!isDifference(kind));
const isLiteral = ({ literal }: Kind): boolean => literal !== undefined;

/** How to put a value in another unit. A temperature difference converts without the offset. */
export function conversionTo(kind: Kind, unit: string): Conversion {
  if (!kind.unit)
    throw badQuery(
      `The unit of this is not known, so it cannot be converted to ${unit}.`,
      `Say what it is first, as in .as("${unit}") if it is in that already.`,
    );
  const change = conversion(kind.unit, unit, isDifference(kind));
  if (change && (change.offset === 0 || levelsIn(kind) === 1)) return change;
  if (change) throw badQuery("A sum of temperatures cannot be converted.", "Convert them before they are added.");
  const others = unitsLike(kind.unit).filter((each) => each !== kind.unit);
  const fix = others.length > 0 ? `It converts to ${others.join(", ")}.` : "Multiply it by a factor instead.";
  throw new EarthAgentError(
    "wrong_quantity",
    `This is in ${kind.unit === "1" ? "no unit" : kind.unit}, which is not ${unit}.`,
    fix,
  );
}

/** Which operands of a function must be in one unit. */
function comparedIn(name: string, count: number): number[] {
  if (name === "where") return [1, 2];
  return /^([-+<>]|[<>=!]=|min|max|clip|within)$/.test(name) ? range(count) : [];
}

/** For each operand, the conversion that brings it to the unit of the first. */
export function conversionsFor(name: string, kinds: readonly Kind[]): (Conversion | undefined)[] {
  const compared = comparedIn(name, kinds.length).filter((at) => kinds[at]?.unit);
  const unit = kinds[compared[0] ?? -1]?.unit;
  return kinds.map((kind, at) => {
    if (!unit || !kind.unit || !compared.includes(at) || kind.unit === unit) return undefined;
    const change = conversion(kind.unit, unit, isDifference(kind));
    if (change) return change;
    const [a, b] = [unit, kind.unit].map((each) => (each === "1" ? "a plain number" : each));
    throw new EarthAgentError(
      "wrong_quantity",
      `${name} cannot join ${a} and ${b}.`,
      'Use values of one unit. If a file\'s unit is wrong, correct it with .as("…").',
    );
  });
}

/** A threshold that a temperature cannot reach is in another unit, and would select everything or nothing. */
export function checkQueryThreshold(kinds: readonly Kind[], findings: Findings): void {
  const kind = kinds.find((each) => !isLiteral(each));
  const threshold = kinds.find(isLiteral)?.literal;
  if (!kind?.quantity || kind.hasStatedUnit || threshold === undefined || threshold === 0) return;
  const { unit, quantity } = kind;
  if (
    /_temperature$/.test(quantity) &&
    (unit === "K" ? threshold < COLDEST_KELVIN : threshold >= COLDEST_KELVIN && unit === "°C")
  )
    throw new EarthAgentError(
      "wrong_quantity",
      `The values are in ${unit}, and ${brief(threshold)} cannot be one.`,
      `Convert them first, as in x.to("${unit === "K" ? "°C" : "K"}") > ${brief(threshold)}.`,
    );
  const { label, plausible, unit: usual } = QUANTITIES[quantity];
  if (
    plausible &&
    unit === usual &&
    unit !== "K" &&
    (threshold < Math.min(plausible[0], 0) || threshold > plausible[1])
  )
    findings.warn(
      `The threshold ${brief(threshold)} is outside the range of ${label}, ${plausible.join(" to ")}. Values come already scaled.`,
      { caution: "mixed_units" },
    );
}

function ofSum(name: string, a: Kind, b: Kind): Kind {
  const sign = name === "-" ? -1 : 1;
  const [measured, number] = isLiteral(a) ? [b, a.literal] : [a, b.literal];
  if (number === undefined) {
    const levels = levelsIn(a) + sign * levelsIn(b);
    const shared = {
      unit: a.unit && b.unit && a.unit,
      quantity: isCondition(a) || isCondition(b) ? undefined : (isDifference(a) ? b : a).quantity,
    };
    if (levels === 0) return differenceOf(shared);
    return levels === 1 && (isDifference(a) || isDifference(b)) ? shared : { unit: shared.unit, levels };
  }
  const shift = measured === a ? sign * number : number;
  const isLevel = isTemperature(measured.unit) && !isDifference(measured);
  if (isLevel && Math.abs(Math.abs(shift) - ZERO_CELSIUS) <= 0.15 && (measured === a || sign > 0))
    return (measured.unit === "K") === shift < 0 ? { ...measured, unit: shift < 0 ? "°C" : "K" } : {};
  // Degrees above a threshold.
  if (isLevel && sign < 0 && (measured.unit !== "K" || number >= COLDEST_KELVIN)) return differenceOf(measured);
  return { unit: measured.unit, quantity: isDifference(measured) ? measured.quantity : undefined };
}

function ofProduct(name: string, a: Kind, b: Kind): Kind {
  if (isCondition(a) && isCondition(b) && name === "*") return CONDITION;
  const factor = name === "*" ? (a.literal ?? b.literal) : b.literal && 1 / b.literal;
  if (factor !== undefined) {
    const scaled = isLiteral(a) ? b : a;
    // Any other factor may be a conversion to a unit that only the caller knows.
    return Math.abs(levelsIn(scaled) * factor - 1) < 1e-9 ? { unit: scaled.unit } : {};
  }
  const [top, bottom] = [a, b].map((kind) => (isCondition(kind) ? "1" : kind.unit));
  if (!top || !bottom) return {};
  if (name === "/" && top === bottom) return PLAIN;
  // A weighted sum over its weights.
  if (name === "/" && top.endsWith(` ${bottom})`)) return { unit: top.slice(1, -bottom.length - 2) };
  if (name === "/" && top.startsWith(`(${bottom} `) && top.endsWith(")"))
    return { unit: top.slice(bottom.length + 2, -1) };
  if (bottom === "1" || (name === "*" && top === "1"))
    return { unit: bottom === "1" ? top : bottom, levels: levelsIn(bottom === "1" ? a : b) };
  return { unit: name === "*" ? `(${top} ${bottom})` : `${top} per ${bottom}` };
}

function ofChoice(kinds: readonly Kind[]): Kind {
  const measured = kinds.filter((kind) => !isLiteral(kind));
  const [first = {}] = measured;
  const isKept = !isCondition(first) || measured.length === kinds.length;
  return {
    ...first,
    unit: measured.every(({ unit }) => unit) ? first.unit : undefined,
    quantity: isKept ? agreed(measured.map(({ quantity }) => quantity)) : undefined,
  };
}

/** What an operator or a function gives, of operands that are already in one unit. */
export function kindOfResult(name: string, kinds: readonly Kind[]): Kind {
  const [a = {}, b = {}] = kinds;
  if (/^([<>]=?|[=!]=|and|or|not|isnan|isfinite)$/.test(name)) return CONDITION;
  if (name === "+" || name === "-") return ofSum(name, a, b);
  if (name === "*" || name === "/") return ofProduct(name, a, b);
  if (name === "negate") return isDifference(a) ? a : { unit: a.unit, levels: -levelsIn(a) };
  if (/^(abs|floor|ceil|round|keep|within|finite|clip)$/.test(name)) return { ...a, literal: undefined };
  if (name === "min" || name === "max") return ofChoice(kinds);
  return name === "where" ? ofChoice(kinds.slice(1)) : {};
}

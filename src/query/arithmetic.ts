import { range, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { brief } from "../core/text.ts";
import { keptInside } from "../data/fields/crop.ts";
import { ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import { converted } from "../data/fields/field.ts";
import { combine } from "../data/fields/regrid.ts";
import type { Reader } from "../data/reader.ts";
import type { Zones } from "../data/zones.ts";
import { calculate } from "../engine/formula/numbers.ts";
import type { Formula, Term } from "../engine/formula/parse.ts";
import type { Conversion } from "../sensors/units.ts";
import { certaintyOf, rescaledCertainty } from "./intervals.ts";
import { pairTimes, sharedZones } from "./pairing.ts";
import { checkQueryThreshold, conversionsFor, kindOfResult } from "./units.ts";
import type { Cell, Kind, Numbers, Rasters, Value } from "./values.ts";
import { constant, Lazy } from "./values.ts";

// Element by element: the operators and functions of formulas, on values with axes.

function formulaOf(name: string, count: number): Formula {
  const args = range(count).map((at): Term => ({ kind: "name", name: `a${at}` }));
  return { definitions: [], results: [{ kind: "call", name, args }] };
}

export function mapCells(value: Numbers, change: (cell: Cell) => Cell): Numbers["slices"] {
  return value.slices.map(({ time, content }) => ({ time, content: content.map((cells) => cells.map(change)) }));
}

export function mapFields(value: Rasters, change: (field: Field) => Field | Promise<Field>): Rasters {
  return {
    ...value,
    withP: undefined,
    slices: value.slices.map(({ time, content }) => ({ time, content: content.map(change) })),
  };
}

export function convert(value: Value, change: Conversion): Value {
  const measure = { ...value.measure, unit: change.unit, literal: undefined };
  if (value.axis === "space") return { ...mapFields(value, (field) => converted(field, change)), measure };
  return {
    ...value,
    measure,
    slices: mapCells(value, (cell) => ({
      ...cell,
      ...rescaledCertainty(cell, change.factor, change.offset),
      value: cell.value * change.factor + change.offset,
    })),
  };
}

/** A field without what lies outside some areas. */
export async function keptWithin(field: Field, areas: readonly Zones[], reader: Reader): Promise<Field> {
  let kept = field;
  for (const area of areas) kept = present(keptInside([kept], (await area.on(ownerOf(field), reader)).shapes)[0]);
  return kept;
}

/** People scale by habit what has come scaled. */
function warnIfScaledTwice(name: string, operands: readonly (Field | number)[], { findings }: Reader): void {
  const field = operands.find((operand) => typeof operand !== "number");
  const number = name === "/" ? operands[1] : operands.find((operand) => typeof operand === "number");
  const scale = field?.meaning.scale ?? 1;
  if (!/^[*/]$/.test(name) || typeof number !== "number" || scale === 1) return;
  if (Math.abs((name === "*" ? number : 1 / number) / scale - 1) < 1e-3)
    findings.warn(
      `is already scaled by ${brief(scale)}, and the query scales it again. Leave the scale and offset out.`,
      { file: field?.files[0], caution: "mixed_units" },
    );
}

function onRasters(name: string, given: readonly Value[], measure: Kind, reader: Reader): Rasters {
  // Outside its own area, one branch of a choice does not decide the other's.
  const values = given.map((value, at) =>
    name === "where" && at > 0 && value.axis === "space"
      ? { ...mapFields(value, (field) => keptWithin(field, value.areas, reader)), areas: [] }
      : value,
  );
  const formula = formulaOf(name, values.length);
  const slices = pairTimes(values, reader.findings).map(({ time, positions }) => {
    const parts = Lazy.all<Field | Cell[]>(
      values.map((value, at) => present(value.slices[present(positions[at])]).content),
    );
    const content = parts.map((found) => {
      const operands = found.map((part) => (Array.isArray(part) ? present(part[0]).value : part));
      warnIfScaledTwice(name, operands, reader);
      return combine(formula, Object.fromEntries(operands.map((operand, at) => [`a${at}`, operand])), measure, reader);
    });
    return { time, content };
  });
  return {
    axis: "space",
    measure,
    slices,
    areas: unique(values.flatMap((value) => (value.axis === "space" ? value.areas : []))),
  };
}

function onNumbers(name: string, values: readonly Numbers[], measure: Kind, { findings }: Reader): Numbers {
  const zones = sharedZones(values);
  const literals = values.map((value) => value.measure.literal);
  const slices = pairTimes(values, findings).map(({ time, positions }) => ({
    time,
    content: Lazy.all(values.map((value, at) => present(value.slices[present(positions[at])]).content)).map((parts) =>
      range(zones?.names.length ?? 1).map((zone): Cell => {
        const cells = parts.map((part) => present(part[zone] ?? part[0]));
        // Several images stand behind it only where the times or zones are the same.
        const [measured, other] = cells.filter(({ total }) => total !== undefined);
        const pixels =
          measured && (time || zones || !other)
            ? { valid: measured.valid, total: measured.total, file: measured.file }
            : {};
        return {
          ...pixels,
          ...certaintyOf(name, cells, literals),
          value: calculate(
            name,
            cells.map(({ value }) => value),
          ),
        };
      }),
    ),
  }));
  return { axis: zones ? "zone" : "none", measure, slices, zones };
}

/** An operator or a function of formulas. */
export function apply(name: string, given: readonly Value[], reader: Reader): Value {
  const literals = given.map(({ measure }) => measure.literal);
  const folded = calculate(
    name,
    literals.map((literal) => literal ?? Number.NaN),
  );
  if (!literals.includes(undefined)) return constant(folded);
  const changes = conversionsFor(
    name,
    given.map(({ measure }) => measure),
  );
  const values = given.map((value, at) => {
    const change = changes[at];
    return change ? convert(value, change) : value;
  });
  const kinds = values.map(({ measure }) => measure);
  if (/^[<>]=?$/.test(name)) checkQueryThreshold(kinds, reader.findings);
  sharedZones(values);
  const measure = kindOfResult(name, kinds);
  const result = values.every((value) => value.axis !== "space")
    ? onNumbers(name, values, measure, reader)
    : onRasters(name, values, measure, reader);
  return { ...result, latitude: values.find(({ latitude }) => latitude)?.latitude };
}

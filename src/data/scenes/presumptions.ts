import { basename } from "node:path";
import { EarthAgentError, present } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { brief } from "../../core/text.ts";
import { isInteger } from "../../raster/types.ts";
import type { Measure, Scaling } from "../../sensors/meaning.ts";
import { COMMON_FILLS, HUGE_FILL } from "../../sensors/meaning.ts";
import { COLDEST_KELVIN } from "../../sensors/quantities.ts";
import { ZERO_CELSIUS } from "../../sensors/units.ts";
import type { KnownVariable } from "../../sensors/variables.ts";
import type { Summary } from "../../stats/summary.ts";
import { meanOf } from "../../stats/summary.ts";
import type { BandInput } from "../fields/field.ts";
import { bandInput } from "../fields/field.ts";
import type { Reader } from "../reader.ts";
import type { SceneBand } from "./bands.ts";
import { sample } from "./probe.ts";

// A name is weak evidence. What it suggests of a file's scale and unit holds only if the values bear it out.

interface Presumption extends Scaling {
  /** What the result says of it. Undefined where there is nothing to say. */
  readonly says?: string;
  /** Where the values lie, as the file gives them. */
  readonly range: readonly [low: number, high: number];
  /** Beyond the range, what tells it from the others. */
  fits?(values: Summary, isWhole: boolean): boolean;
}

const AS_GIVEN = { scale: 1, offset: 0 };
/** Lossy compression and cubic resampling overshoot a little. */
const MOST_STORED_INDEX = 11_000;
export const CELSIUS = [-90, 80] as const;
const KELVIN: Presumption = { ...AS_GIVEN, range: [COLDEST_KELVIN, 400], says: "taken to be in kelvin" };

const PRESUMPTIONS: Record<NonNullable<KnownVariable["settledAs"]>, readonly Presumption[]> = {
  index: [
    // Single pixels of a ratio may lie far out.
    { ...AS_GIVEN, range: [-Infinity, Infinity], fits: (values, isWhole) => !isWhole && Math.abs(meanOf(values)) <= 1 },
    // Up to 255 they could be percent, or stretched to a byte.
    {
      scale: 0.0001,
      offset: 0,
      range: [-MOST_STORED_INDEX, MOST_STORED_INDEX],
      fill: -3000,
      otherFills: [-9999],
      says: "divided by 10000, without the fill values -3000 and -9999",
      fits: ({ max, min }) => max > 255 || (min < -255 && max < 0 && !COMMON_FILLS.includes(min)),
    },
  ],
  kelvin: [KELVIN],
  temperature: [
    KELVIN,
    { scale: 1, offset: ZERO_CELSIUS, range: CELSIUS, says: "taken to be in °C, and converted to kelvin" },
    {
      scale: 0.02,
      offset: 0,
      fill: 0,
      range: [7500, 20_000],
      says: "multiplied by 0.02, as MODIS stores kelvin",
      fits: (_, isWhole) => isWhole,
    },
  ],
};

function unsettled({ raster }: SceneBand, label: string, { min, max }: Summary): EarthAgentError {
  const fill =
    [min, max].find((value) => COMMON_FILLS.includes(value) || Math.abs(value) > HUGE_FILL) ??
    (min === 0 && max > COLDEST_KELVIN && max <= 400 ? 0 : undefined);
  const stored = `files(${quote(basename(raster.path), 300)})`;
  if (fill !== undefined) {
    const fix = `Declare it with gdal_edit -a_nodata, or leave it out: x = ${stored}; x.where(x != ${brief(fill)}).`;
    return new EarthAgentError(
      "wrong_quantity",
      `${raster.path} holds ${brief(fill)}, which looks like a fill value but is not declared.`,
      fix,
    );
  }
  const problem = `${raster.path} holds ${brief(min)} to ${brief(max)}, which is not ${label} in any scale or unit that it declares or that is usual.`;
  return new EarthAgentError(
    "wrong_quantity",
    problem,
    `Declare its scale and unit, or apply them yourself: ${stored} * 0.01.`,
  );
}

/** The usual fill value that the file holds without declaring it, if that cannot be a value of the variable. */
function undeclaredFill(
  band: SceneBand,
  known: KnownVariable,
  { count, min, max }: Summary,
  reader: Reader,
): number | undefined {
  const { raster, index, meaning } = band;
  if (meaning.scaledBy === "file" || Number.isFinite(raster.bands[index]?.nodata)) return undefined;
  const isImpossible = (value: number): boolean => {
    if (!COMMON_FILLS.includes(value)) return Math.abs(value) > HUGE_FILL;
    if (known.isUnscaled) return value < 0;
    return known.settledAs !== "index" || !isInteger(raster.layout) || Math.abs(value) > MOST_STORED_INDEX;
  };
  const seen = count > 0 ? [min, max].find(isImpossible) : undefined;
  if (seen !== undefined)
    reader.findings.note(`${brief(seen)} cannot be ${known.label}, so it was taken as a fill value.`, raster.path);
  // Only a patch was looked at, and the commonest fill costs nothing to leave out.
  return seen ?? [COMMON_FILLS[0]].find((fill) => isImpossible(present(fill)));
}

/** The band as what its name says, with the scale and unit that its values settle. */
export async function presumedInput(band: SceneBand, known: KnownVariable, reader: Reader): Promise<BandInput> {
  const { raster, index, meaning } = band;
  const isWhole = meaning.scaledBy === "unknown" && !known.isUnscaled;
  if (!known.settledAs || (meaning.unit && known.settledAs !== "index")) {
    if (isWhole && !known.settledAs) return bandInput(raster, index, meaning);
    const fill = known.isUnscaled ? undeclaredFill(band, known, await sample(band, "x", reader), reader) : undefined;
    return bandInput(raster, index, { ...meaning, ...presumedMeasure(band, known), fill, scaledBy: "none" });
  }
  const given = (stored: Summary): Summary => ({
    ...stored,
    sum: stored.sum * meaning.scale + stored.count * meaning.offset,
    min: stored.min * meaning.scale + meaning.offset,
    max: stored.max * meaning.scale + meaning.offset,
  });
  const holds = ({ range: [low, high] }: Presumption, { min, max }: Summary): boolean => min >= low && max <= high;
  const candidates = PRESUMPTIONS[known.settledAs];
  const settle = (stored: Summary): Presumption | undefined =>
    candidates.find(
      (each) => stored.count === 0 || (holds(each, given(stored)) && (each.fits?.(given(stored), isWhole) ?? true)),
    );
  const look = (formula: string): Promise<Summary> =>
    sample(band, formula, reader, (stored) => Boolean(settle(stored)));
  const first = await look("x");
  const fill = undeclaredFill(band, known, first, reader);
  const seen = fill === first.min || fill === first.max ? await look(`keep(x, x != ${fill})`) : first;
  const chosen = settle(seen);
  if (!chosen) throw unsettled(band, known.label, given(seen));
  if (chosen.says && seen.count > 0)
    reader.findings.note(`${known.label} by its name, and ${chosen.says}, judging by its values.`, raster.path);
  const scaling = {
    scale: meaning.scale * chosen.scale,
    offset: meaning.offset * chosen.scale + chosen.offset,
    fill: chosen.fill ?? fill,
    otherFills: [...(chosen.otherFills ?? []), ...(fill === undefined ? [] : [fill])],
  };
  return {
    ...bandInput(raster, index, { ...meaning, ...known.measure, ...scaling, scaledBy: "product" }),
    verify(stored) {
      if (!holds(chosen, given(stored))) throw unsettled(band, known.label, given(stored));
    },
  };
}

/** What a band that is known only by its name comes out as. A unit that its file declares is believed. */
export function presumedMeasure({ meaning }: SceneBand, { measure, settledAs, isUnscaled }: KnownVariable): Measure {
  if (meaning.scaledBy === "unknown" && !settledAs && !isUnscaled) return { unit: meaning.unit };
  return { ...measure, unit: settledAs === "index" ? measure.unit : (meaning.unit ?? measure.unit) };
}

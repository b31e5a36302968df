import { basename } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { pixelCount } from "../../core/grid.ts";
import { brief, listSome } from "../../core/text.ts";
import { applyScale } from "../../engine/formula/program.ts";
import type { Described, Meaning } from "../../sensors/meaning.ts";
import { COMMON_FILLS, HUGE_FILL } from "../../sensors/meaning.ts";
import { COLDEST_KELVIN, isQuantity, QUANTITIES, type Quantity } from "../../sensors/quantities.ts";
import { isTemperature } from "../../sensors/units.ts";
import { meanOf, type Summary } from "../../stats/summary.ts";
import type { Observation } from "../declare/context.ts";
import type { Success } from "../declare/outcome.ts";
import type { Dataset } from "../declare/params.ts";

/** Single pixels may be darker, but not a whole image. */
const DARKEST_MEAN = -0.06;
/** Raw integers this many times larger than the floats beside them are in another unit. */
const MIXED_UNIT_RATIO = 100;

/** Refuses a band that is known to hold something other than what the parameter takes. */
export function checkQuantity(
  { path, param, rules }: Dataset,
  { quantity, bandName }: Meaning,
  findings: Findings,
): void {
  if (quantity && rules.expects && !rules.expects.includes(quantity)) {
    const wanted = rules.expects.map((each) => QUANTITIES[each].label).join(" or ");
    const isRetrieved = quantity === "surface_temperature" && rules.expects.includes("brightness_temperature");
    const fix = isRetrieved
      ? "It needs no retrieval: mask it with apply_cloud_mask and use it as it is."
      : `Give ${param} a band of ${wanted}${quantity === "digital_number" ? ", such as calibrate_scene writes" : ""}.`;
    throw new EarthAgentError(
      "wrong_quantity",
      `${path} holds ${QUANTITIES[quantity].label}, but ${param} takes ${wanted}.`,
      fix,
    );
  }
  if (quantity === "brightness_temperature" && /^lst_/.test(param)) {
    const text = `holds brightness temperature, which is not the surface temperature that ${param} takes: it is colder, often by several K.`;
    findings.warn(text, { file: path, caution: "atmosphere" });
  }
  if (bandName && rules.bandNames && !rules.bandNames.includes(bandName)) {
    const text = `is the ${bandName} band, but ${param} takes ${rules.bandNames.join(" or ")}. Check the order of the inputs.`;
    findings.warn(text, { file: path, caution: "wrong_partner" });
  }
}

export function checkPlausible(
  file: string | undefined,
  quantity: Quantity | undefined,
  mean: number,
  findings: Findings,
): void {
  const { label, unit, plausible } = quantity ? QUANTITIES[quantity] : { label: "", unit: "", plausible: undefined };
  if (!plausible || !(mean < plausible[0] || mean > plausible[1])) return;
  const expected = `${brief(plausible[0], 3)} to ${brief(plausible[1], 3)}${!unit || unit === "1" ? "" : ` ${unit}`}`;
  findings.warn(`the values are not plausible for ${label} (${expected}). Check the unit, scale and fill value.`, {
    file,
    caution: "implausible",
  });
}

function checkFill({ dataset, meaning, stored }: Observation, findings: Findings): void {
  if (meaning.quantity && QUANTITIES[meaning.quantity].categorical) return;
  const isAbsoluteZero =
    meaning.unit === "K" &&
    meaning.quantity !== "temperature_difference" &&
    meaning.offset === 0 &&
    stored.max * meaning.scale > COLDEST_KELVIN;
  const suspects = [
    ...COMMON_FILLS,
    ...(isAbsoluteZero ? [0] : []),
    ...(meaning.scaledFill ? [meaning.scaledFill, Math.fround(meaning.scaledFill)] : []),
  ];
  const fill = [stored.min, stored.max].find((value) => suspects.includes(value) || Math.abs(value) > HUGE_FILL);
  if (stored.count === 0 || fill === undefined) return;
  const text = `holds ${brief(fill, 3)}, which looks like a fill value but is not declared, so it counts as data unless the call leaves it out. Declare it: gdal_edit -a_nodata.`;
  findings.warn(text, { file: dataset.path, caution: "undeclared_fill" });
}

function checkScale({ dataset, meaning, stored }: Observation, findings: Findings): void {
  const { path, rules = {} } = dataset;
  const [expected] = rules.expects ?? [];
  if (meaning.quantity === "digital_number") {
    const text = "holds uncalibrated numbers, not reflectance or kelvin. Run calibrate_scene first.";
    findings.warn(text, { file: path, caution: "raw_numbers" });
  } else if (expected === "reflectance" && meaning.scaledBy === "unknown") {
    const text =
      "raw integers of an unknown product were taken as reflectance. A scale cancels in a ratio but an offset does not: run radiometric_correction_sr first on Landsat Collection 2 numbers.";
    findings.warn(text, { file: path, caution: "raw_numbers" });
  } else if (
    meaning.quantity === "reflectance" &&
    meaning.offset < 0 &&
    applyScale(meanOf(stored), meaning.scale, meaning.offset) < DARKEST_MEAN
  ) {
    const text =
      "reads as negative reflectance, so it may have been rescaled and kept its product's name. Declare its scale.";
    findings.warn(text, { file: path, caution: "implausible" });
  } else if (!isTemperature(meaning.unit) || meaning.unit === "K" || expected) {
    const quantity = meaning.quantity ?? (rules.expects?.length === 1 ? expected : undefined);
    checkPlausible(path, quantity, applyScale(meanOf(stored), meaning.scale, meaning.offset), findings);
  }
}

/** A share that ends just at 1 is far likelier a fraction than a percentage that happens to. */
function checkPercent({ dataset, meaning, stored }: Observation, findings: Findings): void {
  if (meaning.product || !/^(%|percent(age)?)$/i.test(meaning.unit ?? "")) return;
  const [lowest = 0, highest = 0] = [stored.min, stored.max].map((end) =>
    applyScale(end, meaning.scale, meaning.offset),
  );
  if (lowest < 0 || Math.abs(highest - 1) > 0.02 || meaning.scaledBy === "unknown") return;
  const text = "declares percent, but its values end at 1, so it probably holds fractions: 15% would be 0.15.";
  findings.warn(text, { file: dataset.path, caution: "implausible" });
}

function checkProduct({ dataset, meaning, stored }: Observation, findings: Findings): void {
  const { most, caveat, product, unit = "" } = meaning;
  const highest = applyScale(stored.max, meaning.scale, meaning.offset);
  if (most !== undefined && highest > most) {
    const text = `holds ${brief(highest, 4)}, and ${product} ends at ${most} ${unit}`.trim();
    findings.warn(`${text}. It may be in another unit, or have been resampled with its codes left in.`, {
      file: dataset.path,
      caution: "implausible",
    });
  }
  if (caveat) findings.warn(caveat);
  const { dating }: Described = dataset;
  if (dating?.says) findings.note(dating.says);
}

function checkOneUnit(group: readonly Observation[], findings: Findings): void {
  const names = (some: readonly Observation[]): string =>
    listSome(unique(some.map(({ dataset }) => basename(dataset.path))).sort());
  const size = ({ stored, meaning }: Observation): number =>
    Math.max(...[stored.min, stored.max].map((value) => Math.abs(applyScale(value, meaning.scale, meaning.offset))));
  const filled = group.filter((observation) => observation.stored.count > 0 && size(observation) > 0);
  const raw = filled.filter(({ meaning }) => meaning.scaledBy === "unknown");
  const largest = raw.reduce((most, observation) => Math.max(most, size(observation)), 0);
  const small = filled.filter(
    (observation) => observation.meaning.scaledBy !== "unknown" && size(observation) * MIXED_UNIT_RATIO <= largest,
  );
  if (small.length > 0) {
    const text = `Mixed units: ${names(raw)} hold raw integers of an unknown product, while ${names(small)} hold values hundreds of times smaller. They were used as given. Put the product's name, such as MOD13Q1_NDVI, in the file names, or declare a scale.`;
    findings.warn(text, { caution: "mixed_units" });
  }
  const byUnit = groupBy(
    filled.filter(({ meaning }) => meaning.unit),
    ({ meaning }) => meaning.unit,
  );
  // The bands of one image are expected to differ.
  if (byUnit.size > 1 && unique(filled.map(({ dataset }) => dataset.path)).length > 1) {
    const parts = [...byUnit].map(([unit, some]) => `${names(some)} (${unit === "1" ? "no unit" : unit})`).sort();
    findings.warn(`Mixed units: ${parts.join("; ")}. They were used as given. Narrow the pattern to one variable.`, {
      caution: "mixed_units",
    });
  }
}

/** The checks that need the pixels. They cost nothing extra: the engine summarises each input as it reads it. */
export function checkObservations(observations: readonly Observation[], findings: Findings): void {
  for (const observation of observations) {
    checkFill(observation, findings);
    checkScale(observation, findings);
    checkPercent(observation, findings);
    checkProduct(observation, findings);
    const { stored, dataset } = observation;
    // A part of a file, such as one pixel, may well be empty.
    if (stored.count === 0 && stored.total >= pixelCount(dataset.grid))
      findings.warn("no valid pixels.", { file: observation.dataset.path, caution: "no_data" });
  }
  const groupOf = ({ dataset: { rules, param }, unitGroup }: Observation): string | undefined =>
    rules?.apart ? undefined : (unitGroup ?? rules?.unitGroup ?? rules?.expects?.join() ?? param);
  for (const [name, group] of groupBy(observations, groupOf)) if (name !== undefined) checkOneUnit(group, findings);
}

export function checkRejection(
  file: string,
  written: Summary,
  inputs: readonly Observation[],
  findings: Findings,
): void {
  const usable = Math.min(written.total, ...inputs.map(({ stored }) => (stored.count / stored.total) * written.total));
  if (written.count >= usable / 2) return;
  const text = `${written.count === 0 ? "all" : "most"} pixels that had data were rejected: masked, or outside the method's range. If that is unexpected, check the inputs' units.`;
  findings.warn(text, { file, caution: "mostly_rejected" });
}

/** The checks on what a call returns: a null is explained, and a number must be possible for its quantity. */
export function checkResult(
  { value, unit, quantity, labels, label }: Pick<Success, "value" | "unit" | "quantity" | "labels" | "label">,
  broadcasts: boolean,
  findings: Findings,
): void {
  const values = broadcasts && Array.isArray(value) ? value : [value];
  const explained = findings.report().cautions ?? [];
  for (const [index, item] of values.entries()) {
    const file = (broadcasts ? labels?.[index] : label)?.file;
    if (item === null && !explained.includes("no_data")) {
      const text = "the result is null: no values met the conditions, or the statistic is undefined for them.";
      findings.warn(text, { file, caution: "no_data" });
    }
    if (typeof item === "number" && isQuantity(quantity) && unit === QUANTITIES[quantity].unit)
      if (!explained.includes("implausible")) checkPlausible(file, quantity, item, findings);
  }
}

import { unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { brief } from "../../core/text.ts";
import type { InventoryFile } from "../../data/inventory.ts";
import { requireSound, unanswerable } from "../../run/follow-plan.ts";
import type { PlannedStep } from "../../run/recipe.ts";
import type { Run } from "../../run/run.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import type { Selector } from "./periods.ts";
import type { Question } from "./question.ts";
import type { Source, Sources } from "./sources.ts";
import { QA_PIXEL, type Variable } from "./variables.ts";

/** The images that a question is about, and the steps that make them from the data. */
export interface Subject {
  readonly steps: readonly PlannedStep[];
  /** How a later step refers to the images. */
  readonly images: Json;
  /** The data files behind them, one a date. */
  readonly files: readonly InventoryFile[];
  readonly label: string;
  readonly unit?: string;
  readonly plausible?: readonly [low: number, high: number];
  /** Exactly where they come from, in words. */
  readonly provenance: string;
}

const CELSIUS_RANGE = [-100, 100] as const;

/** Files in kelvin often mark gaps with 0, which lowers a mean and yet leaves it plausible. */
async function refuseAbsoluteZero(run: Run, files: Json, label: string): Promise<void> {
  const tool = "calc_batch_image_mean_max_min";
  const [, highest = 0, lowest = 0] = requireSound(tool, await run.call(tool, { file_list: files }, "probe_range"))
    .value as number[];
  if (highest > CELSIUS_RANGE[1] && lowest <= 0)
    throw unanswerable(
      `The files ${label} hold 0 K or less, which looks like a fill value.`,
      "Declare it: gdal_edit -a_nodata.",
    );
}

/** A name is weak evidence, so the values of a variable known only by name must fit it. Returns their unit. */
async function probeUnit(
  run: Run,
  { argument, label }: Source,
  variable: Variable | undefined,
): Promise<string | undefined> {
  const { value, unit } = requireSound(
    "calc_batch_image_mean",
    await run.call("calc_batch_image_mean", { file_list: argument }, "probe"),
  );
  const facts = variable && QUANTITIES[variable.quantity];
  if (facts?.unit === "K" && unit && unit !== "K" && unit !== "°C")
    throw unanswerable(`The files ${label} are in ${unit}.`, "Convert them to K or °C with band_math.");
  if (facts?.unit === "K") await refuseAbsoluteZero(run, argument, label);
  if (!facts?.plausible) return unit;
  const means = (value as (number | null)[]).filter((mean) => mean !== null);
  const liesIn = ([low, high]: readonly [number, number]): boolean =>
    means.every((mean) => mean >= low && mean <= high);
  if (liesIn(facts.plausible) && (facts.unit !== "K" || (unit !== "°C" && !liesIn(CELSIUS_RANGE)))) return facts.unit;
  if (facts.unit === "K" && unit !== "K" && liesIn(CELSIUS_RANGE)) return "°C";
  const odd = means.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a), 0);
  throw unanswerable(
    `The files ${label} have means such as ${brief(odd, 4)}, which is not ${variable?.label} in any unit that they declare.`,
    "Put the product's name, such as MOD13Q1_NDVI, in the file names, or declare a scale.",
  );
}

export async function findSubject(
  run: Run,
  question: Question,
  sources: Sources,
  selectors: readonly Selector[],
): Promise<Subject> {
  const { derived, masked, leftover } = question;
  const variable = question.variable ?? (leftover.length === 0 ? sources.onlyVariable() : undefined);
  if (!variable && leftover.length === 0) throw unanswerable("The question names no variable.");
  const isWanted = ({ date }: InventoryFile): boolean =>
    selectors.length === 0 || selectors.some((selector) => date && selector.includes(date));
  const steps: PlannedStep[] = [];
  // Two periods are split apart later, by the recipe.
  const select = (source: Source, id: string): Json => {
    if (selectors.length !== 1 || source.files.every(isWanted)) return source.argument;
    steps.push({ id, tool: "find_files", args: { pattern: source.argument, ...selectors[0]?.args } });
    return `$${id}`;
  };

  let source = derived ? undefined : await sources.find(variable, isWanted);
  let [images, unit, provenance]: [Json, string | undefined, string] = [
    null,
    variable && QUANTITIES[variable.quantity].unit,
    "",
  ];
  if (source) {
    const [product] = unique(source.files.map(({ meaning }) => meaning.product));
    const units = unique(source.files.map(({ meaning }) => meaning.quantity && meaning.unit));
    if (source.files.some(({ meaning }) => meaning.quantity && QUANTITIES[meaning.quantity].categorical))
      throw unanswerable(`${source.label} holds flags or classes, which are not amounts.`);
    const declared = source.files.every(({ meaning }) => meaning.unit);
    unit = units.length === 1 && units[0] ? units[0] : await probeUnit(run, source, variable);
    // These steps doubt a value in the other unit, so a replay on other data cannot keep a unit that no longer holds.
    if (!declared && unit === "K")
      steps.push({ id: "in_celsius", tool: "kelvin_to_celsius", args: { kelvin: "$probe" } });
    if (!declared && unit === "°C")
      steps.push({ id: "in_kelvin", tool: "celsius_to_kelvin", args: { celsius: "$probe" } });
    images = select(source, "selected");
    provenance = `read from ${source.label}${product ? ` (${product}, scaled as that product defines)` : declared || !unit || unit === "1" ? "" : ` (in ${unit}, judging by the values)`}`;
  } else if (variable?.derivation) {
    const { tool, method, inputs } = variable.derivation;
    const [args, labels]: [Record<string, Json>, string[]] = [{}, []];
    for (const [param, band] of Object.entries(inputs)) {
      const found = await sources.find(band, isWanted);
      if (!found)
        throw unanswerable(
          `The data holds no ${derived ? "" : `${variable.label}, and no `}${band.label} to compute ${derived ? variable.label : "it"} from.`,
          '"earth-agent info" shows what is recognised.',
        );
      source ??= found;
      args[param] = select(found, `${band.bandName ?? "thermal"}_files`);
      labels.push(found.label);
    }
    steps.push({ id: variable.quantity, tool, args });
    [images, provenance] = [`$${variable.quantity}`, `computed ${method} from ${labels.join(", ")}`];
  } else
    throw unanswerable(
      `The data holds no ${variable?.label ?? "such files"}.`,
      '"earth-agent info" shows what is recognised.',
    );

  const { files, label: names } = present(source);
  for (const { label, includes } of selectors) {
    if (files.some(({ date }) => date && includes(date))) continue;
    const dates = files.flatMap(({ date }) => date ?? []).sort();
    throw unanswerable(
      `None of ${names} is of ${label}.`,
      dates.length > 0 ? `Their dates run from ${dates[0]} to ${dates.at(-1)}.` : "Their names hold no dates.",
    );
  }
  const qa = masked === false ? undefined : await sources.findMask(QA_PIXEL, files.filter(isWanted));
  if (masked && !qa)
    throw unanswerable("Cloud cannot be masked: the data holds no Landsat QA_PIXEL band for these images.");
  if (qa) {
    if (files.some(({ meaning }) => meaning.scaledBy === "unknown") && !variable)
      throw unanswerable(`${names} holds raw integers that masking would take for reflectance.`);
    const args = { sr_band_path: images, qa_pixel_path: select(qa, "qa_files") };
    steps.push({ id: "clear", tool: "apply_cloud_mask", args });
    images = "$clear";
  }
  const label = variable?.label ?? leftover.join(" ");
  const unused = sources.otherMask(files.filter(isWanted));
  const clouds = qa
    ? `Cloud, cirrus and shadow were masked by ${qa.label}.`
    : masked === false
      ? "Cloud was left in."
      : `No cloud mask was applied${unused ? `, so any cloud is in the numbers: calibrate_scene can mask it by the ${unused} band` : ""}.`;
  return {
    steps,
    images,
    files: files.filter(isWanted),
    label: qa ? `cloud-free ${label}` : label,
    unit,
    plausible: variable && QUANTITIES[variable.quantity].plausible,
    provenance: `${label.charAt(0).toUpperCase()}${label.slice(1)} was ${provenance}. ${clouds}`,
  };
}

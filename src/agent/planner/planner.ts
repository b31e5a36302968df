import { unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { centreLonLat, type Grid } from "../../core/grid.ts";
import { groundOf } from "../../core/ground.ts";
import type { Json } from "../../core/json.ts";
import type { PlacedGrid } from "../../core/projection.ts";
import { brief } from "../../core/text.ts";
import { Collection } from "../../data/collection.ts";
import { inventoryOf } from "../../data/inventory.ts";
import type { Raster } from "../../raster/types.ts";
import type { Ending } from "../../run/events.ts";
import { followPlan, unanswerable, unlessRefused } from "../../run/follow-plan.ts";
import { fillRecipe, type Plan } from "../../run/recipe.ts";
import type { Run } from "../../run/run.ts";
import { COLDEST_KELVIN } from "../../sensors/quantities.ts";
import { type Selector, toSelectors } from "./periods.ts";
import { type Question, readQuestion, type Threshold } from "./question.ts";
import { ABILITIES, type RecipeName, recipes } from "./recipes.ts";
import { Sources } from "./sources.ts";
import { findSubject, type Subject } from "./subject.ts";
import type { Extreme, Statistic } from "./vocabulary.ts";

type Choice = readonly [RecipeName, Record<string, Json>];

const MEASURES: Record<Statistic, string> = {
  mean: "mean",
  median: "median",
  min: "minimum",
  max: "maximum",
  std: "standard deviation of",
  sum: "sum of",
};
const SUPERLATIVES: Record<Extreme, string> = { max: "highest", min: "lowest" };
const CONDITIONS: Record<Threshold["mode"], string> = {
  above: "above",
  below: "below",
  above_equal: "of at least",
  below_equal: "of at most",
};
const ZERO_CELSIUS = 273.15;
const UNEQUAL_PIXELS = 0.02;

async function selectorsFor({ periods }: Question, grid: Grid | undefined): Promise<Selector[]> {
  const needsPlace = periods.some(({ season }) => season);
  const place = needsPlace && grid ? await centreLonLat(grid) : undefined;
  if (needsPlace && !place)
    throw unanswerable(
      "The files are not georeferenced, so the seasons' hemisphere is unknown.",
      'Name the months: "June to August".',
    );
  return toSelectors(periods, place && place[1] < 0 ? "south" : "north");
}

/** On a wide grid in degrees or Mercator, a share of the pixels is not a share of the area. */
async function requireEqualPixels({ grid, path }: Raster): Promise<void> {
  if (!grid.crs || !grid.geotransform || !(await centreLonLat(grid))) return;
  const areas = (await groundOf(grid as PlacedGrid, path)).nodes.area;
  if (Math.min(...areas) < (1 - UNEQUAL_PIXELS) * Math.max(...areas)) {
    throw unanswerable(
      "The pixels of this grid differ in area, so a share of them is not a share of the area.",
      "Reproject the data to an equal-area grid.",
    );
  }
}

async function shareChoice(
  { mode, value, unit: asked }: Threshold,
  { files, unit, label, plausible }: Subject,
): Promise<Choice> {
  const converts = asked !== undefined && asked !== unit;
  const isTemperature = unit === "K" || unit === "°C";
  if (converts && !(isTemperature && asked !== "%"))
    throw unanswerable(`The threshold is in ${asked}, but the data is not.`);
  if (isTemperature && !asked && value < COLDEST_KELVIN === (unit === "K"))
    throw unanswerable(
      `The threshold ${value} has no unit, and the data is in ${unit}.`,
      `Write "${value} °C" or "${value} K".`,
    );
  if (unit === "%" && !asked && value > 0 && value <= 1)
    throw unanswerable(
      `The threshold ${value} has no unit, and the data is in %.`,
      `Write "${value}%" or "${brief(100 * value)}%".`,
    );
  if (plausible && !isTemperature && (value < plausible[0] || value > plausible[1]))
    throw unanswerable(
      `The threshold ${value} is outside the range of ${label}, ${plausible.join(" to ")}.`,
      "Give it in scaled values, not stored numbers.",
    );
  await requireEqualPixels(present(files[0]).raster);
  const threshold = converts ? Number(brief(value + (unit === "K" ? ZERO_CELSIUS : -ZERO_CELSIUS), 12)) : value;
  const shown = asked ?? (unit === "1" ? undefined : unit);
  const scope = files.length > 1 ? ", on average over" : " on";
  return ["share", { threshold, mode, condition: `${CONDITIONS[mode]} ${value}${shown ? ` ${shown}` : ""}`, scope }];
}

async function chooseRecipes(
  { intent }: Question,
  subject: Subject,
  selectors: readonly Selector[],
  unit: string,
): Promise<Choice[]> {
  if (intent.kind === "share") return [await shareChoice(intent.threshold, subject)];
  const { kind, statistic } = intent;
  const slots = { statistic, measure: MEASURES[statistic], unit };
  const extreme = (which: Extreme, what: string): Choice => [
    "extreme",
    { ...slots, extreme: which, what: `${SUPERLATIVES[which]} ${what}` },
  ];
  const dates = subject.files.filter(({ date }) => date).length;
  const needed = kind === "trend" ? 3 : kind === "statistic" ? 0 : 2;
  if (dates < needed)
    throw unanswerable(
      `That takes at least ${needed} dated images, and there ${dates === 1 ? "is 1" : `are ${dates}`}.`,
    );
  if (kind === "trend") return [["trend", { ...slots, rate: `${unit || "1"}/year` }]];
  if (kind === "series") {
    const found = intent.extremes.map((which) => extreme(which, `${slots.measure} ${subject.label}`));
    return intent.listed ? [["series", slots], ...found] : found;
  }
  if (kind === "difference") {
    const [first, second] = selectors as [Selector, Selector];
    if (statistic !== "mean" && subject.files.length > 2)
      throw unanswerable(`Over several dates, the planner compares only means.`);
    return [
      [
        "difference",
        { ...slots, first: first.args, second: second.args, first_name: first.label, second_name: second.label },
      ],
    ];
  }
  if (subject.files.length === 1) return [["one-image", slots]];
  if (statistic === "mean") return [["mean", slots]];
  if (statistic === "max" || statistic === "min") return [extreme(statistic, `${subject.label} of any one pixel`)];
  throw unanswerable(
    `The ${MEASURES[statistic]} ${subject.label} over several dates has more than one meaning.`,
    'Name one date, or ask for it "for each date".',
  );
}

async function makePlan(run: Run, text: string): Promise<Plan> {
  const question = readQuestion(text);
  const { workspace, setting } = run.toolbox;
  if (setting.profile !== "standard")
    throw unanswerable("The planner vouches for its numbers only under the standard profile.");
  const inventory = inventoryOf(await Collection.open(workspace));
  if (inventory.groups.length === 0)
    throw unanswerable(
      inventory.unreadable[0]?.reason ??
        `There is no raster in ${workspace.data.join(" or ")}. Name the folder with --data.`,
    );
  const sources = new Sources(inventory, workspace, question.leftover);
  const selectors = await selectorsFor(question, sources.anyGrid);
  const subject = await findSubject(run, question, sources, selectors);
  const years = unique(subject.files.map(({ date }) => date?.slice(0, 4)));
  if (question.oneYear && years.length > 1)
    throw unanswerable(`The question is about one year, but the data covers ${years.length}.`, "Name the year.");
  const yearless = question.periods.filter(({ start, year }) => !start && !year);
  if (yearless.length === 1 && question.periods.length === 2 && years.length > 1)
    throw unanswerable(
      `"${yearless[0]?.label}" has no year, but the period that it is compared with has.`,
      "Name its year.",
    );
  const { unit: asked, intent } = question;
  const converts = asked !== undefined && asked !== subject.unit && intent.kind !== "share";
  if (converts && (subject.unit !== "K" || intent.statistic === "std" || intent.statistic === "sum"))
    throw unanswerable(`The planner cannot give that in ${asked}.`);
  const unit = (converts ? asked : subject.unit) ?? "";
  const plans = (await chooseRecipes(question, subject, selectors, unit)).map(([name, slots]) =>
    fillRecipe(recipes(converts)[name], { ...slots, files: subject.images, variable: subject.label }),
  );
  // Recipes that are used together share their first steps.
  const steps = new Map([...subject.steps, ...plans.flatMap((plan) => plan.steps)].map((step) => [step.id, step]));
  const period = selectors.length === 1 ? ` The period is ${selectors[0]?.label}.` : "";
  return {
    steps: [...steps.values()],
    answer: `${plans.map(({ answer }) => answer).join("\n")}\n\n${subject.provenance}${period} No model was used.`,
  };
}

/** Answers with no model, where a recipe covers the whole question. Otherwise it says what it can do instead. */
export async function answerByRecipe(run: Run, question: string): Promise<Ending> {
  const ending = await unlessRefused(async () => followPlan(run, await makePlan(run, question)));
  const { error } = ending;
  return error ? { ...ending, error: { ...error, message: `No answer. ${error.message}\n\n${ABILITIES}` } } : ending;
}

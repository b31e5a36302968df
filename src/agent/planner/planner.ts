import { unique } from "../../core/collections.ts";
import { toFailure } from "../../core/errors.ts";
import { centreLonLat } from "../../core/grid.ts";
import { Collection } from "../../data/collection.ts";
import { openReader } from "../../data/reader.ts";
import type { Ending } from "../../run/events.ts";
import { followPlan, unanswerable, unlessRefused } from "../../run/follow-plan.ts";
import type { Plan } from "../../run/recipe.ts";
import type { Run } from "../../run/run.ts";
import { planAnswer } from "./answers.ts";
import { type Selector, toSelectors } from "./periods.ts";
import { type Question, readQuestion } from "./question.ts";
import { findSubject, type Subject, wordsOfNames } from "./subject.ts";

const ABILITIES = `Without a model, earth-agent answers these about one variable or index (NDVI, EVI, surface temperature, …):
  A statistic            "What is the mean NDVI in July 2016?"
  Its series over time   "Show the median NDVI for each date."
  Its extreme date       "On which date was the mean NDVI highest?"
  Its trend              "What is the trend of NDVI?"
  Two periods compared   "What is the difference in surface temperature between summer and autumn?"
  A share of the area    "What share of the area has NDVI above 0.5 on 2016-07-27?"
For anything else, add a model: --model openai:NAME, anthropic:NAME, google:NAME or ollama:NAME (see docs/models.md).`;

async function selectorsFor({ periods }: Question, { scenes }: Collection): Promise<Selector[]> {
  const needsPlace = periods.some(({ season }) => season);
  const grid = scenes.flatMap(({ bands }) => bands).find(({ raster }) => raster.grid.crs)?.raster.grid;
  const place = needsPlace && grid ? await centreLonLat(grid) : undefined;
  if (needsPlace && !place)
    throw unanswerable(
      "The files are not georeferenced, so the seasons' hemisphere is unknown.",
      'Name the months: "June to August".',
    );
  const latest = scenes.reduce((last, { date = "" }) => (date > last ? date : last), "");
  return toSelectors(periods, place && place[1] < 0 ? "south" : "north", latest);
}

function requireClearYears({ oneYear, periods }: Question, { times }: Subject): void {
  const years = unique(times.map(({ date }) => date.slice(0, 4)));
  if (years.length <= 1) return;
  if (oneYear)
    throw unanswerable(`The question is about one year, but the data covers ${years.length}.`, "Name the year.");
  const yearless = periods.filter(({ start, year }) => !start && !year);
  if (yearless.length === 1 && periods.length === 2)
    throw unanswerable(
      `"${yearless[0]?.label}" has no year, but the period that it is compared with has.`,
      "Name its year.",
    );
}

async function makePlan({ toolbox: { workspace, setting }, signal }: Run, text: string): Promise<Plan> {
  const question = readQuestion(text);
  if (setting.profile !== "standard")
    throw unanswerable("The planner vouches for its numbers only under the standard profile.");
  const reader = openReader(workspace, setting.engine, signal);
  const whole = await Collection.open(workspace, reader.scenes);
  const [damaged] = whole.unreadable;
  if (whole.scenes.length === 0)
    throw unanswerable(
      damaged
        ? toFailure(damaged.error).message
        : `There is no raster in ${workspace.data.join(" or ")}. Name the folder with --data.`,
    );
  const words = wordsOfNames(question.leftover, whole);
  const collection = words.reduce((part, word) => part.of(word), whole);
  if (collection.scenes.length === 0) throw unanswerable(`No file's name has all of: ${words.join(", ")}.`);
  const selectors = await selectorsFor(question, collection);
  const subject = await findSubject(question, words, collection, selectors, reader);
  requireClearYears(question, subject);
  const { steps, answer } = planAnswer(question, subject, selectors);
  const period = selectors.length === 1 ? ` The period is ${selectors[0]?.label}.` : "";
  return { steps, answer: `${answer}\n\n${subject.provenance}${period} No model was used.{{$answer|notes}}` };
}

/** Answers with no model, where a query covers the whole question. Otherwise it says what it can do instead. */
export async function answerByPlanner(run: Run, question: string): Promise<Ending> {
  const ending = await unlessRefused(async () => followPlan(run, await makePlan(run, question)));
  const { error } = ending;
  return error ? { ...ending, error: { ...error, message: `No answer. ${error.message}\n\n${ABILITIES}` } } : ending;
}

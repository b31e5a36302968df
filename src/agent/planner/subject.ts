import { mapInOrder, unique } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import type { Collection } from "../../data/collection.ts";
import { areConnected } from "../../data/fields/extents.ts";
import { holdsWords } from "../../data/file-names.ts";
import type { Reader } from "../../data/reader.ts";
import { qualityBands } from "../../data/scenes/masking.ts";
import { rastersBehind } from "../../query/passes.ts";
import { planQuery } from "../../query/query.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import { isCodes } from "../../sensors/meaning.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import { knownVariable } from "../../sensors/variables.ts";
import type { Selector } from "./periods.ts";
import type { Question } from "./question.ts";
import { VARIABLES } from "./variables.ts";

/** What a question is about, as the start of a query. */
export interface Subject {
  /** One for each period of the question, or a single one where it names none. */
  readonly expressions: readonly string[];
  /** The times that were selected. An undated image has none. */
  readonly times: readonly Stamp[];
  readonly label: string;
  readonly unit?: string;
  readonly plausible?: readonly [low: number, high: number];
  /** Exactly where it comes from, in words. */
  readonly provenance: string;
}

const NAME_SYNONYMS: Readonly<Record<string, readonly string[]>> = {
  daytime: ["day"],
  nighttime: ["night"],
  "night-time": ["night"],
  elevation: ["elev", "dem"],
};
/** Even inside a file's name, these are grammar. */
const NEVER_A_NAME = /^(and|or|not|no|than|where|which|area|\d{1,3}|[^\p{L}\d]*)$/u;

/** The question's unexplained words, as the files' names spell them. Each must be in one, or the question is refused. */
export function wordsOfNames(leftover: readonly string[], collection: Collection): string[] {
  const texts = collection.scenes.flatMap(({ bands }) =>
    bands.map(
      (band) =>
        `${collection.nameOf(band)} ${band.found?.product.label.split(" ")[0] ?? ""} ${band.variables.join(" ")}`,
    ),
  );
  const spelled = leftover.map((word) =>
    [word, ...(Object.hasOwn(NAME_SYNONYMS, word) ? present(NAME_SYNONYMS[word]) : [])].find(
      (each) => !NEVER_A_NAME.test(each) && texts.some((text) => holdsWords(text, each)),
    ),
  );
  const unknown = unique(leftover.filter((_, at) => !spelled[at]));
  if (unknown.length > 0)
    throw unanswerable(`The planner does not understand ${unknown.map((word) => `"${word}"`).join(", ")}.`);
  return spelled.filter((word) => word !== undefined);
}

/** For a question that names no known variable: the one that its words name, or that all the files hold. */
function variableMeant(words: readonly string[], collection: Collection): string {
  const stored = collection.variables().filter(({ derived }) => !derived);
  const amounts = stored.filter(({ measure }) => !isCodes(measure));
  const [only, other] = amounts.length > 0 ? amounts : stored;
  const named = stored.find(({ name }) => words.includes(name)) ?? (other ? undefined : only);
  if (named && (words.length > 0 || VARIABLES.some(({ name }) => name === named.name))) return named.name;
  throw unanswerable(
    "The question names no variable.",
    `The data holds ${listSome(
      stored.map(({ name }) => name),
      12,
    )}.`,
  );
}

export async function findSubject(
  question: Question,
  words: readonly string[],
  collection: Collection,
  selectors: readonly Selector[],
  reader: Reader,
): Promise<Subject> {
  const { derived, masked } = question;
  const name = question.variable?.name ?? variableMeant(words, collection);
  const narrowing = words.filter((word) => word !== name).map((word) => `.of(${JSON.stringify(word)})`);
  const start = `${name}${derived ? '(method="single_channel")' : ""}${narrowing.join("")}${masked === false ? ".unmasked()" : ""}`;
  const expressions = selectors.length > 0 ? selectors.map(({ during }) => `${start}${during}`) : [start];
  const plans = await mapInOrder(expressions, 1, (expression) =>
    planQuery(expression, reader).catch((error: unknown) => {
      throw error instanceof EarthAgentError ? unanswerable(error.message.replace(/\n.*/s, "")) : error;
    }),
  );
  const { measure } = present(plans[0]).value;
  const label = knownVariable(name)?.label ?? (words.join(" ") || name);
  if (isCodes(measure)) throw unanswerable(`${label} holds flags or classes, which are not amounts.`);
  const contents = plans.flatMap((plan) => plan.contents);
  const rasters = rastersBehind(contents, true);
  if (rasters.length > 0 && !(await areConnected(rasters)))
    throw unanswerable(`The files of ${label} show different places.`, "Narrow --data to one place, or name one date.");
  const read = new Set(rasters.map(({ path }) => path));
  const hasMask = collection.scenes.some((scene) => qualityBands(scene).some(({ raster }) => read.has(raster.path)));
  if (masked && !hasMask)
    throw unanswerable("The data has no quality band, such as QA_PIXEL or SCL, to mask cloud with.");
  const origins = unique(plans.flatMap((plan) => [...plan.origins.values()])).join(", and ");
  return {
    expressions,
    times: plans.flatMap(({ value }) => value.slices.flatMap(({ time }) => time ?? [])),
    label: hasMask ? `cloud-free ${label}` : label,
    unit: measure.unit,
    plausible: measure.quantity && QUANTITIES[measure.quantity].plausible,
    provenance: `${label.charAt(0).toUpperCase()}${label.slice(1)} was ${origins}.${hasMask || masked === false ? "" : " No cloud mask was applied."}`,
  };
}

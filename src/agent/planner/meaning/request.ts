// What is known of a question before its goal is built, and what every goal needs.

import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { isTemperature } from "../../../sensors/units.ts";
import { namingSets, zonesCall } from "../folder.ts";
import { is, Obstacle, type Phrase, quoted } from "../phrase.ts";
import { type Chain, inUnit, type Kept } from "./chain.ts";
import type { Comparison } from "./comparison.ts";
import { type Frame, several } from "./frame.ts";
import { type Measure, measured, measureIn } from "./measure.ts";
import type { Sides } from "./sides.ts";

export type Goal =
  | { readonly kind: "value" | "trend" | "count"; readonly chain: Chain; readonly per?: string }
  | { readonly kind: "comparison"; readonly comparison: Comparison }
  | {
      readonly kind: "extreme";
      readonly chain: Chain;
      readonly along: "time" | "zone";
      readonly keys: readonly string[];
      readonly lists: boolean;
    };

export interface Request {
  readonly frame: Frame;
  /** The phrase that asks "which" or "how many". */
  readonly finder?: Phrase;
  readonly measure: Measure;
  readonly kept: Kept;
  /** The direction that it looks in, once a change has been built: the largest drop is the lowest change. 0 is either. */
  sign?: number;
}

/** "Which" or "how many", and of what. */
function finderIn(frame: Frame): Phrase | undefined {
  const opens = (word: Phrase): boolean =>
    !frame.has("TEST") || is(frame.beside(word, -1) ?? word, "STOP", "WORD:and") || word === frame.core[0];
  const [when] = frame.find("WORD:when").filter(opens);
  const all = [...frame.take("WHICH", "COUNT:time", "COUNT:zone")];
  if (when && !all.some((each) => is(each, "COUNT:time"))) all.push({ ...when, tag: "WHICH", key: "time" });
  if (when || is(all[0], "COUNT:time", "WHICH:time")) frame.take("WORD:when", "WORD:where");
  if (all.length > 0) frame.take("WORD:which");
  // "Which district is hotter, A or B?" compares the two.
  if (is(all[0], "WHICH:zone") && frame.has("MORE") && frame.has("WORD:or")) return undefined;
  const grains = unique(all.flatMap(({ grain }) => grain ?? []));
  if (unique(all.map(({ tag, key }) => tag + key)).length > 1 || grains.length > 1) throw several(...all);
  return all[0] && { ...all[0], grain: grains[0] };
}

function zonesIn(frame: Frame, finder: Phrase | undefined): string | undefined {
  const across = frame.find("AXIS", "STATISTIC").filter(({ axis }) => axis === "zone");
  const askers = [...(finder?.key === "zone" ? [finder] : []), ...frame.take("EACH:zone"), ...across];
  const nouns = frame.find("ZONES");
  const isNamed = frame.has("PLACE:zone") && finder?.key !== "zone";
  if (isNamed) frame.use(...nouns);
  if (isNamed || askers.length + nouns.length === 0) return undefined;
  if (frame.has("PLACE:zone")) throw several(...askers, ...frame.find("PLACE:zone"));
  const all = [...askers, ...frame.use(...nouns)];
  const offers = all.map(({ sets = [] }) => sets).filter(({ length }) => length > 0);
  const sets = nouns.find(({ key }) => key === "field")?.sets ?? offers.toSorted((a, b) => a.length - b.length)[0];
  if (!sets) {
    const files = unique(namingSets(frame.folder.zones).map(({ file }) => file));
    throw new Obstacle(
      "data",
      `The data has no vector file for ${quoted(all)}.`,
      files.length > 0 ? `It has ${files.join(", ")}.` : "Put one in the data folder.",
    );
  }
  if (askers.length === 0)
    throw new Obstacle("wording", `It is not plain whether ${quoted(nouns)} means each zone, or which one.`);
  return zonesCall(frame.choose("zones", sets));
}

export function requestOf(frame: Frame): Request {
  const finder = finderIn(frame);
  const zones = zonesIn(frame, finder);
  const measure = measureIn(frame);
  const each = frame.find("EACH:time").filter(({ form }) => form !== "participle" || !frame.has("TREND", "CHANGE"));
  const isOverTime =
    frame.unexplained().some((phrase) => is(phrase, "AXIS") && phrase.form === "selector") &&
    frame.find("STATISTIC").every(({ key }) => key === "mean" || key === "median");
  const lists = frame.take("EACH:series", "EACH:list").length > 0 && (!zones || frame.has("EACH:series"));
  const kept = {
    zones,
    time: finder?.key === "time",
    named: is(finder, "WHICH:time"),
    ranked: finder?.key === "zone",
    listed:
      each.length > 0 ||
      (frame.has("AXIS:all") && !frame.has("STATISTIC", "TEST", "WORD:much")) ||
      lists ||
      (isOverTime && frame.find("STATISTIC").length < 2),
    grain: finder?.grain ?? frame.use(...each).find(({ grain }) => grain)?.grain,
  };
  return { frame, finder, measure, kept };
}

/** The unit that the answer is wanted in. */
export function converted(request: Request, chain: Chain): Chain {
  const [unit, other] = unique(
    request.frame.unexplained().flatMap(({ tag, unit }) => (tag === "UNIT" && unit !== "degrees" && unit) || []),
  );
  if (other) throw several(...request.frame.find("UNIT"));
  const isConverted = request.frame.find("UNIT").some(({ unit }) => isTemperature(unit)) && isTemperature(chain.unit);
  const wanted =
    unit ?? (isConverted ? request.frame.find("UNIT").findLast(({ unit }) => isTemperature(unit))?.unit : undefined);
  request.frame.take("UNIT");
  return inUnit(chain, wanted, request.frame);
}

export function one(request: Request, { sides: [side] }: Sides, steps: readonly Phrase[], kept: Kept): Promise<Chain> {
  return measured(request.measure, side?.source, steps, present(side).setting, kept, request.frame);
}

export function requireTimes(chain: Chain, least: number): Chain {
  const { length } = chain.times;
  if (length >= least) return chain;
  throw new Obstacle(
    "data",
    `That takes at least ${least} dated images, and there ${length === 1 ? "is 1" : `are ${length}`}.`,
  );
}

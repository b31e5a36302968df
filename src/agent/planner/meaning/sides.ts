// The times and places of a question, and the two sides of one that compares.

import { groupBy, mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type { Source } from "../folder.ts";
import { is, type Moment, Obstacle, type Phrase, quoted } from "../phrase.ts";
import type { Condition } from "./conditions.ts";
import { type Frame, several } from "./frame.ts";
import { type Measure, sourcesOf } from "./measure.ts";
import { calendarOf, filesNamed, placesIn, rivalNames, type Setting, select } from "./selection.ts";
import { holds, isYearless, leading, periodOf } from "./times.ts";

export interface Side {
  readonly setting: Setting;
  readonly source?: Source;
  /** Where the sides are two kinds of pixel. */
  readonly condition?: Condition;
  /** Wherever the question names it. */
  readonly at: readonly number[];
}

export interface Sides {
  /** One, or two in the order in which they are first named. */
  readonly sides: readonly Side[];
  /** For two periods: which of them has the later data. */
  readonly later?: number;
  readonly by?: "time" | "place" | "variable" | "condition";
}

/** A setting, however often it is named. */
type Named = Phrase & { readonly all: readonly number[] };

function distinct(phrases: readonly Phrase[]): Named[] {
  const keyOf = ({ period, place }: Phrase): string =>
    JSON.stringify(period ?? (place?.kind === "zone" ? place.name : place)).toLowerCase();
  return [...groupBy(phrases, keyOf).values()].map((some) => ({ ...present(some[0]), all: some.map(({ at }) => at) }));
}

const settingOf = (phrases: readonly Phrase[]): Setting => ({
  periods: phrases.flatMap(({ period }) => period ?? []),
  places: phrases.flatMap(({ place }) => place ?? []),
});

/** Those that cannot all apply at once. */
function rivalPlaces(places: readonly Named[], source: Source | undefined): Named[] {
  const files = ({ place }: Named): string[] =>
    place?.kind === "name" && source ? filesNamed(source, place.words) : [];
  const areas = places.filter(({ place }) => place?.kind !== "name");
  const names = places.filter(
    (one) =>
      files(one).length > 0 &&
      places.some((other) => files(other).length > 0 && !files(other).some((file) => files(one).includes(file))),
  );
  return names.length > 1 ? names : areas.length > 1 ? areas : [];
}

function rivalPeriods(periods: readonly Named[], compares: boolean): Named[] {
  const kindOf = (phrase: Named): string =>
    periodOf(phrase).from.nth !== undefined ? "nth" : String(isYearless(periodOf(phrase)));
  const inner = periods.filter(
    (one) => !periods.some((other) => other !== one && holds(periodOf(one), periodOf(other))),
  );
  const closed = (compares && inner.length < 2 ? periods : inner).filter(({ key }) => compares || key !== "open");
  const [alike] = [...groupBy(closed, kindOf).values()].filter(({ length }) => length > 1);
  // A month and a season are rivals though only one has a year.
  const parts = closed.filter((each) => periodOf(each).from.month || periodOf(each).from.season);
  return alike ?? (parts.length > 1 ? parts : []);
}

/** In "June and February 2021", both are of 2021. */
function sharingYear([one, other]: readonly [Named, Named], years: number): Named[] {
  const [first, second] = [periodOf(one), periodOf(other)];
  if (isYearless(first) && second.from.year) {
    const dated = (moment: Moment): Moment => ({ ...moment, year: second.from.year });
    return [{ ...one, period: { from: dated(first.from), to: first.to && dated(first.to) } }, other];
  }
  // "2019年夏季和冬季": a year that leads is of both.
  if (isYearless(second) && /^\d{4}[^-\d]/.test(one.text)) return sharingYear([other, one], years).reverse();
  if (first.from.year && isYearless(second) && years > 1)
    throw new Obstacle(
      "meaning",
      `"${other.text}" has no year, but the period that it is compared with has.`,
      "Name its year.",
    );
  return [one, other];
}

/** Of a question that compares and names no two things: the ends of its span, its two towns or its two dates. */
async function impliedRivals(
  named: readonly Named[],
  source: Source,
  frame: Frame,
): Promise<{ rivals: Named[]; spent?: Named }> {
  const side = (more: Partial<Phrase>, at: number): Named => ({
    tag: "PERIOD",
    key: "",
    text: "",
    at,
    all: [at],
    ...more,
  });
  const names = rivalNames(source);
  if (frame.has("WORD:town") && names.length === 2 && !named.some(({ place }) => place?.kind === "name"))
    return { rivals: names.map((words, at) => side({ place: { kind: "name", words } }, at - 2)) };
  const calendar = await calendarOf(source, settingOf(named), frame);
  const [span, other] = named.filter(({ tag, key }) => tag === "SPAN" && key !== "months");
  if (span && !other) {
    const { from, to = from } = periodOf(span);
    return {
      spent: span,
      rivals: [
        span.key === "between" && from.borrows ? { ...from, year: to.year } : leading(from, to, calendar),
        to,
      ].map((end, at) => side({ period: { from: end } }, span.at + at)),
    };
  }
  const hasTwo = calendar.times.length === 2 && !named.some(({ period }) => period);
  const saysEnds = frame.has("ORDINAL:earlier", "ORDINAL:first") && frame.has("ORDINAL:later");
  return { rivals: hasTwo || saysEnds ? [0, -1].map((nth, at) => side({ period: { from: { nth } } }, at - 2)) : [] };
}

export async function sidesIn(frame: Frame, measure: Measure, compares: boolean, correlates: boolean): Promise<Sides> {
  const sources = sourcesOf(measure);
  const [source = present(frame.folder.sources.find(({ isCodes }) => !isCodes) ?? frame.folder.sources[0])] = sources;
  const places = distinct(placesIn(frame, sources.length > 0 ? sources : [source]));
  const periods = distinct(frame.take("PERIOD", "SPAN"));
  const [byPlace, byTime] = [rivalPlaces(places, source), rivalPeriods(periods, compares)];
  const variables = measure.subjects.length > 1 ? measure.subjects : [];
  const lists = [byPlace, byTime, variables.map(({ mentions }) => present(mentions[0]))].filter(
    ({ length }) => length > 0,
  );
  const [list = []] = lists;
  if (lists.length > 1 || list.length > 2 || (list.length > 0 && !compares))
    throw variables.length > 0 && lists.length === 1
      ? new Obstacle(
          "wording",
          `It names more than one variable, ${quoted(list)}, and does not say how they go together.`,
        )
      : several(...lists.flat());
  // The condition may be of another time than the variable.
  const [early, late] = periods.filter((each) => !isYearless(periodOf(each)));
  if (early && late && byTime.length === 0 && frame.between(early, late, "WORD:where").length > 0)
    throw several(early, late);
  const named = [...places, ...periods];
  if (variables.length > 0)
    return {
      by: "variable",
      sides: variables.map(({ source, mentions }) => ({
        source,
        setting: settingOf(named),
        at: mentions.map(({ at }) => at),
      })),
    };
  const own = measure.subjects[0]?.source;
  const [first, second, third] = measure.conditions;
  if (
    own &&
    compares &&
    !correlates &&
    list.length === 0 &&
    second &&
    !third &&
    first?.source === second.source &&
    !frame.has("CHANGE", "SPAN:between")
  ) {
    frame.take("WORD:between");
    return {
      by: "condition",
      sides: [first, second].map((condition) => ({
        source: own,
        condition,
        setting: settingOf(named),
        at: [condition.test.at],
      })),
    };
  }
  const { rivals, spent } =
    list.length === 0 && compares
      ? await impliedRivals(correlates ? places : named, source, frame)
      : { rivals: [...byPlace, ...byTime] };
  const shared = named.filter((each) => each !== spent && !rivals.includes(each));
  const [one, other] = rivals;
  if (!one || !other) return { sides: [{ source: own, setting: settingOf(named), at: [] }] };
  const years = one.period
    ? new Set((await calendarOf(source, settingOf(shared), frame)).times.map(({ date }) => date.slice(0, 4))).size
    : 0;
  const pair = one.period ? sharingYear([one, other], years) : rivals;
  frame.use(
    ...frame
      .find("WORD:between", "WORD:to", "WORD:slash")
      .filter((word) => !is(word, "WORD:slash") || (word.at > one.at && word.at < other.at)),
  );
  frame.use(...frame.find("NUMBER:word").filter(({ number }) => number === 2));
  const sides = pair.map((rival) => ({ source: own, setting: settingOf([...shared, rival]), at: rival.all }));
  if (!one.period) return { by: "place", sides };
  const [start = 0, end = 0] = await mapInOrder(
    sides,
    1,
    async ({ setting }) => (await select(source, setting, frame)).times[0]?.start,
  );
  // "From July to January" ends in January, whichever comes first in the data.
  return { by: "time", sides, later: spent ? 1 : Number(end > start) };
}

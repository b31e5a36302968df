// Dates, months, seasons and the spans between them.

import { present } from "../../../core/errors.ts";
import { isChinese, type Meaning, type Moment, type Period, type Phrase, tagged } from "../phrase.ts";
import { first, last, numbersIn, type Rule } from "./rules.ts";

const DAY = "NUMBER:small/nth";
const momentOf = ({ period }: Phrase): Moment => present(period).from;

function moment(from: Moment): Meaning {
  const key =
    from.nth !== undefined
      ? from.grain && from.grain !== "day"
        ? "nthperiod"
        : "nth"
      : from.day
        ? from.year
          ? "date"
          : "day"
        : from.month
          ? from.year
            ? "yearmonth"
            : "month"
          : from.season
            ? from.year
              ? "yearseason"
              : "season"
            : "year";
  return { tag: "PERIOD", key, period: { from } };
}

/** "From November to February 2021" starts in 2020, and "from July 2020 to September" ends in it. */
function span(key: string, start: Moment, end: Moment): Meaning {
  const wraps = Number((start.month ?? 0) > (end.month ?? 13));
  const [opens, closes] = [start, end].map(({ year, nth }) => !year && nth === undefined);
  const from =
    opens && end.year && (end.month || end.season) ? { ...start, year: end.year - wraps, borrows: true } : start;
  const to = closes && start.year && start.month && end.month ? { ...end, year: start.year + wraps } : end;
  return { tag: "SPAN", key, period: { from, to } };
}

function spanOf(...found: Phrase[]): Meaning {
  const [start, end] = tagged(found, "PERIOD").map(momentOf);
  return span(found[0]?.key === "between" ? "between" : "from", present(start), present(end));
}

function withDay(...found: Phrase[]): Meaning | undefined {
  const [day = 0] = numbersIn(found);
  return day >= 1 && day <= 31 ? moment({ ...momentOf(first(found, "PERIOD")), day }) : undefined;
}

function inYear(...found: Phrase[]): Meaning {
  return moment(Object.assign({}, ...tagged(found, "PERIOD").map(momentOf)));
}

function openEnded(side: Period["side"]): Rule[1] {
  return (...found) => ({ tag: "PERIOD", key: "open", period: { from: momentOf(first(found, "PERIOD")), side } });
}

/** The 年 of "2019年". */
function withSuffix(period: Phrase, noun: Phrase): Phrase[] | undefined {
  return isChinese(noun) ? [{ ...period, text: period.text + noun.text }] : undefined;
}

function amongPeriods(word: Phrase, period: Phrase): Phrase[] | undefined {
  const finder: Phrase = {
    ...word,
    tag: word.key === "many" ? "COUNT" : "WHICH",
    key: "time",
    grain: period.key === "season" ? "season" : "month",
    topic: undefined,
  };
  if (word.tag === "WORD") return [finder, period];
  return word.form && period.at === word.at + word.text.length + 1
    ? [finder, { ...word, at: word.at + 1, form: "selector" }, period]
    : undefined;
}

function nth({ number }: Phrase, { grain }: Phrase): Meaning {
  return moment({ nth: number, grain });
}

export const PERIOD_RULES: readonly Rule[] = [
  [
    "TIME:day (of TIME:year/theyear)? NUMBER:plain/small (of|in) NUMBER:year",
    (...found) => {
      const [day = 0, year = 0] = numbersIn(found);
      const date = new Date(Date.UTC(year, 0, day));
      return date.getUTCFullYear() === year
        ? moment({ year, month: date.getUTCMonth() + 1, day: date.getUTCDate() })
        : undefined;
    },
  ],
  [
    "PERIOD:season of? NUMBER:year (dash|slash) NUMBER:year/small",
    (...found) => {
      const [start = 0, end] = numbersIn(found);
      const year = start + 1;
      return end === year || end === year % 100
        ? moment({ ...momentOf(first(found, "PERIOD")), year, crosses: true })
        : undefined;
    },
  ],
  // A year is a number only where a unit follows it, or a sign of comparison leads it.
  [
    "(?<!SIGN) TIME:year? NUMBER:year (?!UNIT:m/mm/ft/km/cm/ha/acres)",
    (...found) => moment({ year: last(found).number }),
  ],
  ["PERIOD:year TIME:year", withSuffix],
  [
    "SIGN NUMBER:year (TIME:year|(?=STOP|COMMA))",
    (sign, year, noun) =>
      noun || /^beat/i.test(sign.text) ? [sign, { ...year, ...moment({ year: year.number }) }] : undefined,
  ],
  [
    `(from|between)? ${DAY} (to|dash|and) ${DAY} of? PERIOD:month (COMMA? PERIOD:year)?`,
    (...found) => {
      const [start, end] = numbersIn(found).map(
        (day): Phrase => ({ ...last(found), ...moment({ ...inYear(...found).period?.from, day }) }),
      );
      const isPair = found.some(({ key }) => key === "and") && found[0]?.key !== "between";
      return isPair
        ? [present(start), { ...present(end), at: last(found).at + 1 }]
        : spanOf(present(start), present(end));
    },
  ],
  [`${DAY} of? PERIOD:month`, withDay],
  [`PERIOD:month ${DAY} (?!UNIT)`, withDay],
  ["PERIOD:day TIME:day", withSuffix],
  [
    `PERIOD:day/date (to|dash) ${DAY} (?!UNIT)`,
    (start, link, day) => [start, link, { ...day, ...moment({ month: momentOf(start).month, day: day.number }) }],
  ],
  [
    "NUMBER:small (to|dash) PERIOD:month",
    (month, link, end) =>
      /月/.test(end.text) ? [{ ...month, ...moment({ month: month.number }) }, link, end] : undefined,
  ],
  ["TIME:month of (?=PERIOD:month)", () => []],
  [
    "PERIOD:month/day/season (TIME:season/month)? (of|in|COMMA)? PERIOD:year (?!(to|dash|and|than|COMPARE) in? PERIOD:year)",
    inYear,
  ],
  ["(?<!PERIOD:year (to|dash|and|than|COMPARE)) PERIOD:year PERIOD:month/day/season", inYear],
  [
    "ORDINAL:first week (of|in) PERIOD:month/yearmonth",
    (...found) => {
      const month = momentOf(last(found));
      return span("from", { ...month, day: 1 }, { ...month, day: 7 });
    },
  ],
  [
    "ORDINAL (and|to|than) ORDINAL TIME",
    (one, link, other, noun) => [{ ...one, ...nth(one, noun) }, link, { ...other, ...nth(other, noun) }],
  ],
  [
    "ORDINAL TIME:day/image/month/year",
    (ordinal, noun) =>
      noun.form === "plural" || /^(earlier|later)$/i.test(ordinal.text) ? undefined : nth(ordinal, noun),
  ],
  ["(?<=which) of all? NUMBER:small/word? (?=PERIOD:season)", () => []],
  // In "summer 2019 (June to August)", the months say it exactly.
  [
    "PERIOD:season/yearseason open PERIOD:month (to|dash) PERIOD:month/yearmonth close",
    (season, _, ...months) => {
      const [start, end] = tagged(months, "PERIOD").map(momentOf);
      return span("from", present(start), { year: momentOf(season).year, ...end });
    },
  ],
  // "The last image than the first".
  ["(?<=PERIOD:nth .* (than|and|to|COMPARE)) ORDINAL", ({ number }) => moment({ nth: number })],
  // "The hottest summer" and "which July" compare whole seasons and months.
  ["(which|many) PERIOD:season/month (?!TIME|VARIABLE|to|dash)", amongPeriods],
  ["STATISTIC:max/min PERIOD:season/month (?!TIME|VARIABLE|STATISTIC|SPACE|AXIS|GRAIN|ZONES|to|dash)", amongPeriods],
  // "The July 2020 composite" is just that time.
  ["PERIOD TIME:image/season", (period) => [period]],
  ["(?<=between|from|to|and) TIME:image/day (of|from|in)? (?=PERIOD)", () => []],
  ["from? PERIOD (to|dash) PERIOD", spanOf],
  ["between PERIOD and PERIOD", spanOf],
  ["SPAN TIME:images", (span) => [span]],
  [
    "(before|to) PERIOD",
    (...found) =>
      found[0]?.key === "before"
        ? openEnded("before")(...found)
        : /^(until|till|up|thr)/i.test(found[0]?.text ?? "")
          ? openEnded("until")(...found)
          : undefined,
  ],
  ["after PERIOD", openEnded("after")],
  ["since PERIOD", openEnded("since")],
  ["from? PERIOD onward", openEnded("since")],
  ["PERIOD earlier", openEnded("before")],
  ["PERIOD later", openEnded("after")],
  [
    "PERIOD TIME:day/month/year",
    (period, noun) =>
      /\d$/.test(period.text) || (noun.grain === "day" && period.key === "date" && !/[日号]$/.test(period.text))
        ? withSuffix(period, noun)
        : undefined,
  ],
];

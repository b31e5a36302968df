// The words for numbers, units, the calendar and the compass.

import { MONTH_NAMES } from "../../../core/calendar.ts";
import { SEASONS } from "../../../sensors/dates.ts";
import { type Entry, entries, entry } from "./entry.ts";

const DEGREE = "(?:degrees? |deg\\.? ?|[°º] ?)?";
const SQUARE = "(?:square |sq\\.? ?)";
const CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split(" ");
const SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const SEASON_WORDS = {
  spring: "spring, 春[季天]",
  summer: "summers?, 夏[季天]",
  // "Fall" is a verb unless a preposition or an article leads it.
  autumn:
    "autumn, (?<=\\b(?:in|the|and|of|to|from|for|between|during|vs|versus|with|than) )fall(?! in (?!\\d)), fall(?= (?:of )?\\d{4}), 秋[季天]",
  winter: "winters?, 冬[季天]",
};

const UNITS = Object.entries({
  "°C": `${DEGREE}(?:c|celsius|centigrade), 摄氏度?`,
  "°F": `${DEGREE}(?:f|fahrenheit), 华氏度?`,
  K: `${DEGREE}(?:k|kelvins?), 开尔文, 开氏度`,
  degrees: "degrees?, deg, [°º], 度",
  mm: "mm, millimet(?:er|re)s?, 毫米",
  cm: "cm, centimet(?:er|re)s?, 厘米",
  m: "m, met(?:er|re)s?, 米",
  km: "km, kilomet(?:er|re)s?, 公里, 千米",
  in: "inch(?:es)?, 英寸",
  ft: "ft, feet, foot, 英尺",
  "m²": `m\\^?2, ${SQUARE}(?:m|met(?:er|re)s?), 平方米`,
  "km²": `km\\^?2, ${SQUARE}(?:km|kilomet(?:er|re)s?), 平方(?:公里|千米)`,
  "mi²": `mi\\^?2, ${SQUARE}(?:mi|miles?), 平方英里`,
  ha: "ha, hectares?, 公顷",
  acres: "acres?, 英亩",
  dB: "db, decibels?, 分贝",
  nW: "nw(?:/cm\\^?2/sr)?, nanowatts?",
}).map(([unit, spellings]) => entry("UNIT", unit, spellings, { unit }));

const CALENDAR = [
  ...MONTH_NAMES.map((name, at) => {
    const english = `${name}, ${name.slice(0, 3)}${name === "September" ? "t?" : ""}`;
    const period = { from: { month: at + 1 } };
    return entry("PERIOD", "month", `${english}, (?:0?${at + 1}|${CHINESE_MONTHS[at]}) ?月份?`, { period });
  }),
  ...SEASONS.map((season) => entry("PERIOD", "season", SEASON_WORDS[season], { period: { from: { season } } })),
  ...[1, 2, 3, 4].map((quarter) =>
    entry(
      "SPAN",
      "months",
      `q${quarter}, ${["first", "second", "third", "(?:fourth|last)"][quarter - 1]} quarter, 第?${CHINESE_MONTHS[quarter - 1]}季度`,
      {
        period: { from: { month: 3 * quarter - 2 }, to: { month: 3 * quarter } },
      },
    ),
  ),
  entry("SPAN", "months", "first half(?= of (?:the year|\\d{4})), 上半年", {
    period: { from: { month: 1 }, to: { month: 6 } },
  }),
  entry("SPAN", "months", "second half(?= of (?:the year|\\d{4})), 下半年", {
    period: { from: { month: 7 }, to: { month: 12 } },
  }),
  entry(
    "TIME",
    "theyear",
    "the (?:whole |entire |full )?year(?! (?:with|of|in which|when|that|before|\\d)), all year, 全年",
  ),
  entry(
    "ORDINAL",
    "first",
    "first(?!,| (?:average|compute|calculate|take|derive|get|find|mask|sum|build)), former, initial, 第一, 前者",
    { number: 0 },
  ),
  entry("ORDINAL", "second", "second, latter, 第二, 后者", { number: 1 }),
  entry("ORDINAL", "earlier", "earlier, earliest, older, oldest, start, beginning, 最早, 较早", { number: 0 }),
  entry(
    "ORDINAL",
    "later",
    "later, last, latest, final, newer, newest, most recent, end, 最后一?, 最新一?, 最晚, 较晚",
    { number: -1 },
  ),
];

const COMPASS = [
  ...entries("COMPASS", {
    north: "n, north(?:ern)?, 北, 以北",
    south: "s, south(?:ern)?, 南, 以南",
    east: "e, east(?:ern)?, 东, 以东",
    west: "w, west(?:ern)?, 西, 以西",
  }),
  ...entries("COMPASS", { north: "北纬", south: "南纬", east: "东经", west: "西经" }, { form: "selector" }),
  entry("WORD", "half", "半部分?, 半边"),
  entry("PLACE", "box", "northern hemisphere, 北半球", { place: { kind: "box", sides: { south: 0 } } }),
  entry("PLACE", "box", "southern hemisphere, 南半球", { place: { kind: "box", sides: { north: 0 } } }),
];

export const MEASURES: readonly Entry[] = [
  ...UNITS,
  ...CALENDAR,
  ...COMPASS,
  ...SMALL_NUMBERS.flatMap((word, number) => (number === 1 ? [] : entry("NUMBER", "word", word, { number }))),
  ...Object.entries({
    "half(?<=(?:than|least|over|under) half), 一半": 50,
    "a quarter": 25,
    "a third": 100 / 3,
    "a tenth": 10,
  }).map(([spellings, number]) => entry("NUMBER", "portion", spellings, { number, unit: "%" })),
];

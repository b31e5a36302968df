// The queries that a model may write for one question, in llama.cpp's GBNF. A small model takes any way that is
// open to it, so a step is offered only where the question has a word for it.

import { unitsLike } from "../../../sensors/units.ts";
import { GRAINS } from "../phrase.ts";
import type { Facts } from "./facts.ts";

const oneOf = (texts: readonly string[]): string => `(${texts.map((text) => JSON.stringify(text)).join(" | ")})`;
const maybe = (texts: readonly string[]): string => (texts.length > 0 ? `${oneOf(texts)}?` : "");
const onlyIf = (holds: unknown, ...rules: string[]): string[] => (holds ? rules : []);

function reductions({ frame, percentiles, accumulates }: Facts, axes: readonly string[]): string[] {
  const has = (...keys: string[]): boolean => frame.has(...keys.map((key) => `STATISTIC:${key}`));
  // The superlative of "which" is spent on finding it.
  const extremes = frame.find("STATISTIC:max", "STATISTIC:min");
  const isSpent = frame.has("WHICH", "WORD:which", "WORD:when") && extremes.length < 2 && !extremes[0]?.axis;
  return axes.flatMap((axis) => {
    const names = [
      "mean",
      ...onlyIf(accumulates ? axis !== "space" : has("sum"), "sum"),
      ...onlyIf(!isSpent && has("max", "range"), "max"),
      ...onlyIf(!isSpent && (has("min", "range") || (has("max") && frame.has("CHANGE", "STEP"))), "min"),
      ...onlyIf(has("median"), "median"),
      ...onlyIf(has("std", "cv"), "std"),
    ];
    return [...names.map((name) => `.${name}(${axis})`), ...percentiles.map((p) => `.percentile(${axis}, ${p})`)];
  });
}

/** The forms of a whole query. Those that the question has a word for shut out the rest. */
function goals(facts: Facts): string[] {
  const { frame, variables, names, periods, areas, points, zones, thresholds } = facts;
  const hasTwo = [variables, names, periods, areas, points].some(({ length }) => length > 1);
  const overTime = oneOf(reductions(facts, ["time"]));
  const extreme = (axis: string): string => oneOf([`.argmax(${axis})`, `.argmin(${axis})`]);
  const byZone = zones.map(
    (set) =>
      `(raster ${oneOf(reductions(facts, [set]))}${thresholds.length > 0 ? ` | condition ${oneOf([`.share(${set})`, `.area(${set})`])}` : ""})`,
  );
  const along = frame.has("STEP", "CHANGE") ? "changes" : "series";
  const ofTwo = [
    'number to (" - " | " / ") number to',
    ...onlyIf(frame.has("SHARE:percent"), '"100 * (" number " / " number " - 1)"'),
  ];
  const trend = `series to ${JSON.stringify(frame.has("TREND:sen") ? '.trend("sen")' : ".trend()")}`;
  const correlations = [
    ...onlyIf(facts.isSeries && !frame.has("AXIS:pixel", "SPACE:pixel"), 'series ".corr(" series ", time)"'),
    'raster ".corr(" raster ", space)"',
  ];
  const named = [
    onlyIf(
      byZone.length > 0 && frame.has("WHICH:zone", "WORD:which"),
      ...byZone.map((zonal) => `${zonal} ${overTime}? to ${extreme("zone")}`),
    ),
    onlyIf(
      thresholds.length > 0 && frame.has("COUNT:time", "WORD:many"),
      `"(" ${along} to ${oneOf(thresholds)} ").sum(time)"`,
    ),
    onlyIf(hasTwo && frame.has("CORRELATION"), ...correlations),
    onlyIf(frame.has("TREND"), trend),
    onlyIf(
      frame.has("WHICH:time") || (frame.has("WORD:when", "WORD:which") && frame.has("STATISTIC:max", "STATISTIC:min")),
      `${along} to ${extreme("time")}`,
    ),
    onlyIf(frame.has("STEP"), `changes ${overTime} to`),
    onlyIf(
      frame.has("STATISTIC:cv", "STATISTIC:range") || (hasTwo && frame.has("COMPARE", "CHANGE", "MORE", "WORD:than")),
      ...ofTwo,
    ),
  ];
  return named.find(({ length }) => length > 0) ?? ["number to", trend, ...onlyIf(hasTwo, ...ofTwo, ...correlations)];
}

/** The rules follow the language's types: a raster, a series of numbers, one number. */
export function queryGrammar(facts: Facts): string {
  const { frame, variables, names, periods, areas, points, thresholds, units } = facts;
  const grains = GRAINS.filter((grain) => frame.core.some((phrase) => phrase.grain === grain));
  const within = areas.length > 0 ? oneOf(areas) : "";
  const tests = thresholds.length > 0 ? oneOf(thresholds) : '""';
  const isExtent =
    thresholds.length > 0 &&
    (frame.has("SHARE", "AREA") ||
      frame.find("UNIT", "TEST").some(({ unit }) => unit === "%" || unitsLike("ha").includes(unit ?? "")));
  const isPerPixel = frame.core.some(({ axis }) => axis === "pixel");
  const hasWhere = thresholds.length > 0 && (variables.length > 1 || frame.has("WORD:where"));
  const images = [
    ...onlyIf(points.length === 0 && !isExtent, `raster ${oneOf(reductions(facts, ["space"]))}`),
    ...onlyIf(points.length > 0, `start ${oneOf(points)}`),
    ...onlyIf(
      isExtent || (thresholds.length > 0 && frame.has("COVER")),
      `condition ${oneOf([".share(space)", ".area(space)"])}`,
    ),
  ];
  const rules = {
    root: goals(facts),
    number: [`series ${maybe(reductions(facts, ["time"]))}`],
    changes: ['series ".diff()"', '"abs(" series ".diff())"'],
    series: [`(${images.join(" | ")}) ${maybe(reductions(facts, grains))}`],
    condition: [
      `"(" start ${within} ${maybe(frame.has("STATISTIC", "GRAIN") ? reductions(facts, ["time", ...grains]) : [])} to ${tests} ")"`,
    ],
    raster: [
      `start ${hasWhere ? `(".where(" start to ${tests} ")")?` : ""} ${within} ${maybe(isPerPixel ? reductions(facts, ["time"]) : [])}`,
    ],
    start: [`${oneOf(variables)} ${names.length > 0 ? oneOf(names) : ""} ${periods.length > 0 ? oneOf(periods) : ""}`],
    to: [maybe(units.map((unit) => `.to("${unit}")`)) || '""'],
  };
  return Object.entries(rules)
    .map(([name, ways]) => `${name} ::= ${ways.join(" | ")}`)
    .join("\n");
}

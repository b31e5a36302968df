// The queries that a model may write for one question, in llama.cpp's GBNF.

import type { Facts } from "./facts.ts";

const oneOf = (texts: readonly string[]): string => `(${texts.map((text) => JSON.stringify(text)).join(" | ")})`;
const maybe = (texts: readonly string[]): string => (texts.length > 0 ? `${oneOf(texts)}?` : "");
const onlyIf = (holds: unknown, ...rules: string[]): string[] => (holds ? rules : []);

/** The rules follow the language's types: a raster, a series, a number for each zone, one number. */
export function queryGrammar(facts: Facts): string {
  const { frame, variables, names, periods, areas, points, zones, thresholds, percentiles, units } = facts;
  const statistics = [
    "mean",
    "sum",
    "max",
    "min",
    ...onlyIf(frame.has("STATISTIC:median"), "median"),
    ...onlyIf(frame.has("STATISTIC:std", "STATISTIC:cv", "SPREAD"), "std"),
  ];
  const over = (...axes: string[]): string =>
    oneOf(
      axes.flatMap((axis) => [
        ...statistics.map((name) => `.${name}(${axis})`),
        ...percentiles.map((p) => `.percentile(${axis}, ${p})`),
      ]),
    );
  const hasTests = thresholds.length > 0;
  const hasTwo = [variables, names, periods, areas, points].some(({ length }) => length > 1);
  const rules = {
    to: [maybe(units.map((unit) => `.to("${unit}")`)) || '""'],
    start: [`${oneOf(variables)} ${names.length > 0 ? oneOf(names) : ""} ${maybe(periods)}`],
    pixels: [`start ${over("time", "day")}?`],
    test: [hasTests ? `pixels to ${oneOf(thresholds)} (" and " pixels to ${oneOf(thresholds)})?` : '""'],
    raster: [`start ${hasTests ? '(".where(" test ")")?' : ""} ${maybe(areas)} ${over("time")}?`],
    condition: [
      `"(" start ${maybe(areas)} ${over("time", "day")}? to ${hasTests ? oneOf(thresholds) : ""} ")"`,
      ...onlyIf(thresholds.length > 1, '"(" test ")"'),
    ],
    images: [
      ...onlyIf(points.length === 0, `raster ${over("space")}`),
      ...onlyIf(points.length, `start ${oneOf(points)}`),
      ...onlyIf(hasTests, `condition ${oneOf([".share(space)", ".area(space)"])}`),
    ],
    series: [`images ${over("day", "month", "season", "year")}?`],
    changes: ['series ".diff()"', '"abs(" series ".diff())"'],
    number: [`series ${over("time")}?`],
    root: [
      "number to",
      `(series | changes) to ${oneOf([".argmax(time)", ".argmin(time)"])}`,
      `changes ${over("time")} to`,
      `series to ${oneOf([".trend()", '.trend("sen")'])}`,
      ...onlyIf(hasTests, `"(" series to ${oneOf(thresholds)} ").sum(time)"`),
      ...onlyIf(
        hasTwo || frame.has("STATISTIC:cv", "STATISTIC:range", "STATISTIC:std", "SPREAD"),
        'number to (" - " | " / ") number to',
      ),
      ...onlyIf(
        hasTwo,
        '"100 * (" number " / " number " - 1)"',
        'series ".corr(" series ", time)"',
        'raster ".corr(" raster ", space)"',
      ),
      ...onlyIf(
        zones.length,
        `(raster ${over(...zones)}${hasTests ? ` | condition ${oneOf(zones.flatMap((set) => [`.share(${set})`, `.area(${set})`]))}` : ""}) ${over("time")}? to ${oneOf([".argmax(zone)", ".argmin(zone)"])}`,
      ),
    ],
  };
  return Object.entries(rules)
    .map(([name, ways]) => `${name} ::= ${ways.join(" | ")}`)
    .join("\n");
}

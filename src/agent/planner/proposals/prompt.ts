// What a small model is shown. The opening never changes, so it is computed once and kept.

import type { Folder } from "../folder.ts";
import type { Phrase } from "../phrase.ts";
import { scan } from "../words/scan.ts";
import type { Facts } from "./facts.ts";

export const OPENING = `Turn a question about satellite images into one query. Reply with the query alone.
A variable has space and time. Select first, then reduce space, then time. Ignore why the person asks.

Average NDVI in 2020? => ndvi.during("2020").mean(space).mean(time)
When was it hottest? => lst.mean(space).argmax(time)
Which year was least green? => ndvi.mean(space).mean(year).argmin(time)
How fast is it warming? => lst.mean(space).trend()
How much greener was 2021 than 2018? => ndvi.during("2021").mean(space).mean(time) - ndvi.during("2018").mean(space).mean(time)
What share has NDVI over 0.3 on 2020-05-01? => (ndvi.during("2020-05-01") > 0.3).share(space)
On how many dates was it above 300 K? => (lst.mean(space) > 300).sum(time)
Temperature where NDVI is under 0.2? => lst.where(ndvi < 0.2).mean(space)`;

const EXAMPLES: readonly (readonly [question: string, query: string])[] = [
  ["Median LST on 2021-03-04, in Celsius?", 'lst.during("2021-03-04").median(space).to("°C")'],
  ["What is the highest value that any pixel reached in 2019?", 'lst.during("2019").max(space).max(time)'],
  ["How much rain fell in total in 2005?", 'pr.during("2005").mean(space).sum(time)'],
  ["NDVI at 48.1 N, 11.5 E on 2020-06-01?", 'ndvi.during("2020-06-01").at(11.5, 48.1)'],
  ["Long-term mean LST at lat 48.1, lon 11.5?", "lst.at(11.5, 48.1).mean(time)"],
  ["Which month was the wettest?", "pr.mean(space).sum(month).argmax(time)"],
  ["Which day was coldest, over all its passes?", "lst.mean(space).mean(day).argmin(time)"],
  ["Which district has the lowest NDVI?", 'ndvi.mean(zones("d.shp", "name")).mean(time).argmin(zone)'],
  ["Trend of the annual mean NDVI, per year?", "ndvi.mean(space).mean(year).trend()"],
  ["Sen's slope of each year's peak mean NDVI?", 'ndvi.mean(space).max(year).trend("sen")'],
  [
    "How much did LST drop from 2020-08-01 to 2020-09-01?",
    'lst.during("2020-08-01").mean(space) - lst.during("2020-09-01").mean(space)',
  ],
  [
    "By what percent did NDVI grow from 2015 to 2019?",
    '100 * (ndvi.during("2019").mean(space).mean(time) / ndvi.during("2015").mean(space).mean(time) - 1)',
  ],
  ["How many times higher is NDVI than EVI (ratio)?", "ndvi.mean(space) / evi.mean(space)"],
  ["How many hectares of water (NDWI > 0)?", '(ndwi > 0).area(space).to("ha")'],
  ["When was the area with NDWI above 0 smallest?", "(ndwi > 0).area(space).argmin(time)"],
  ["What percent of the area is hotter than 35 °C?", '(lst.to("°C") > 35).share(space)'],
  ["What share of pixels have a mean NDVI in 2020 above 0.4?", '(ndvi.during("2020").mean(time) > 0.4).share(space)'],
  [
    "On how many days was more than 30% of the area above 310 K?",
    "((lst.mean(day) > 310).share(space) > 0.3).sum(time)",
  ],
  ["When did NDVI drop most from one image to the next?", "ndvi.mean(space).diff().argmin(time)"],
  ["Largest rise in LST between consecutive dates?", "lst.mean(space).diff().max(time)"],
  ["Mean absolute change in NDVI between successive dates?", "abs(ndvi.mean(space).diff()).mean(time)"],
  ["Do mean NDVI and mean LST move together over time?", "ndvi.mean(space).corr(lst.mean(space), time)"],
  [
    "Correlation of NDVI and LST across the pixels on 2020-06-01?",
    'ndvi.during("2020-06-01").corr(lst.during("2020-06-01"), space)',
  ],
  ["How patchy is NDVI? The coefficient of variation.", "ndvi.std(space) / ndvi.mean(space)"],
  ["Standard deviation over time of the mean LST?", "lst.mean(space).std(time)"],
  ["Make a maximum NDVI composite for each pixel, then give its mean.", "ndvi.max(time).mean(space)"],
];

const SHOWN = 2;

function kindsOf(phrases: readonly Phrase[]): Set<string> {
  const telling = phrases.filter(
    ({ tag, key }) => !/^(FILLER|UNKNOWN|STOP|COMMA|VARIABLE)$/.test(tag) && !/^(of|in|and|what)$/.test(key),
  );
  return new Set(telling.flatMap(({ tag, key }) => (tag === "WORD" ? key : [tag, `${tag}:${key}`])));
}

/** The question, after the examples that share most kinds of word with it. */
export function requestFor(question: string, words: readonly Phrase[], facts: Facts, folder: Folder): string {
  const own = kindsOf(words);
  const ranked = EXAMPLES.map(([text, query]) => {
    const kinds = kindsOf(scan(text, folder));
    return {
      line: `${text} => ${query}`,
      likeness: [...kinds].filter((kind) => own.has(kind)).length / Math.sqrt(kinds.size + 1),
    };
  }).sort((a, b) => a.likeness - b.likeness);
  const pieces = [facts.variables, facts.names, facts.periods, facts.areas, facts.points, facts.zones].flat();
  return [
    ...ranked.slice(-SHOWN).map(({ line }) => line),
    `Pieces: ${pieces.join(" ")}`,
    `${question.replace(/\s+/g, " ")} =>`,
  ].join("\n");
}

import { asWords, phrasesOf } from "./text.ts";

// Chosen on the example images of docs/vision.md, none of which is scored.
const PHRASES = ["a satellite photo of a _.", "an aerial photograph of a _."];

/** Classes of land use whose names, taken alone, say too little or something else. */
const MEANINGS = new Map(
  Object.entries({
    bareland: ["patch of bare soil"],
    bridge: ["bridge", "bridge over water"],
    center: ["convention center"],
    commercial: ["commercial area", "downtown with high-rise buildings"],
    denseresidential: ["dense residential area"],
    footballfield: ["football field", "football stadium"],
    industrial: ["industrial area", "district of factories and warehouses"],
    meadow: ["meadow", "grassland"],
    mediumresidential: ["suburban residential area"],
    mountain: ["mountain", "mountain range"],
    park: ["park", "city park"],
    parking: ["parking lot"],
    playground: ["playground", "sports field with a running track"],
    port: ["port", "harbor"],
    railwaystation: ["railway station"],
    residential: ["residential area", "neighborhood of houses"],
    sparseresidential: ["lone house in the countryside"],
    square: ["town square"],
    viaduct: ["viaduct", "highway interchange"],
  }),
);

/** The phrases that stand for a class of scene. */
export function scenePhrases(label: string): string[] {
  const words = asWords(label).trim();
  return phrasesOf(MEANINGS.get(words.replace(/ area$| /g, "")) ?? [words], PHRASES);
}

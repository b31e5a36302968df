import { asWords, phrasesOf } from "./text.ts";

// Chosen on the example images of docs/vision.md, none of which is scored.
const PHRASES = ["a satellite photo of a _.", "an aerial photograph of a _."];

/** Classes of land use whose names, taken alone, say too little or something else. */
const MEANINGS = new Map(
  Object.entries({
    bridge: ["bridge", "bridge over water"],
    commercial: ["commercial area", "downtown with high-rise buildings"],
    footballfield: ["football field", "football stadium"],
    industrial: ["industrial area", "district of factories and warehouses"],
    meadow: ["meadow", "grassland"],
    mountain: ["mountain", "mountain range"],
    park: ["park", "city park"],
    parking: ["parking lot"],
    port: ["port", "harbor"],
    railwaystation: ["railway station"],
    residential: ["residential area", "neighborhood of houses"],
    viaduct: ["viaduct", "highway interchange"],
  }),
);

/** The phrases that stand for a class of scene. */
export function scenePhrases(label: string): string[] {
  const words = asWords(label).trim();
  return phrasesOf(MEANINGS.get(words.replace(/ area$| /g, "")) ?? [words], PHRASES);
}

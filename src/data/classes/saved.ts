import * as z from "zod";
import { lazy } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { brief, listSome, plural, readText } from "../../core/text.ts";
import { legend } from "../../sensors/classes.ts";
import { meanOf } from "../../stats/summary.ts";
import type { Field } from "../fields/field.ts";
import { jobOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import type { Classifier } from "./classify.ts";
import { MOST_TREES } from "./classify.ts";
import { MOST_CLASSES } from "./limit.ts";

// A trained classifier as a file. Stored files depend on this shape.

const FORMAT = "earth-agent classifier";
const VERSION = 1;

const schema = lazy(() => {
  const [numbers, integers, words] = [z.array(z.number()), z.array(z.int()), z.string().optional()];
  return z.object({
    bands: z
      .array(
        z.object({ name: z.string(), band: words, quantity: words, unit: words, min: z.number(), max: z.number() }),
      )
      .min(1),
    classes: z
      .array(z.object({ code: z.int(), name: words }))
      .min(2)
      .max(MOST_CLASSES),
    rule: z.union([
      z.object({
        forest: z.object({ roots: integers.min(1).max(MOST_TREES), tests: integers, limits: numbers, next: integers }),
      }),
      z.object({ gaussians: z.array(z.object({ mean: numbers, lower: numbers })) }),
    ]),
  });
});

type Saved = z.infer<ReturnType<typeof schema>>;

export interface NamedBand {
  readonly name: string;
  readonly field: Field;
}

export function classifierText(
  { rule, codes, legend: { classes }, ranges }: Classifier,
  image: readonly NamedBand[],
): string {
  const bands = image.map(({ name, field: { meaning } }, at) => {
    const [min, max] = present(ranges[at]);
    return { name, band: meaning.bandName, quantity: meaning.quantity, unit: meaning.unit, min, max };
  });
  const named = codes.map((code) => ({ code, name: classes?.[code] }));
  return `${JSON.stringify({ format: FORMAT, version: VERSION, bands, classes: named, rule })}\n`;
}

/** Whether every walk through it ends, at one of its classes. */
function isSound({ bands: { length: bands }, classes: { length: classes }, rule }: Saved): boolean {
  if ("gaussians" in rule)
    return (
      rule.gaussians.length === classes &&
      rule.gaussians.every(
        ({ mean, lower }) =>
          mean.length === bands &&
          lower.length === bands ** 2 &&
          mean.every((_, at) => present(lower[at * bands + at]) > 0),
      )
    );
  const { roots, tests, limits, next } = rule.forest;
  const isIn = (value: number | undefined, from: number, to: number): boolean =>
    value !== undefined && value >= from && value < to;
  return (
    limits.length === tests.length &&
    roots.every((root) => isIn(root, 0, tests.length)) &&
    tests.every((band, node) =>
      band === -1 ? isIn(next[node], 0, classes) : isIn(band, 0, bands) && isIn(next[node], node + 1, tests.length - 1),
    )
  );
}

function readSaved(path: string): Saved {
  const document = tryParseJson(readText(path));
  const fix = "Give the file that classify_pixels wrote as save_path.";
  if (!isRecord(document) || document.format !== FORMAT)
    throw new EarthAgentError("unsupported_format", `${path} is not a saved classifier, or is cut short.`, fix);
  if (document.version !== VERSION)
    throw new EarthAgentError("unsupported_format", `${path} was saved by a later release.`, "Update earth-agent.");
  const { data } = schema().safeParse(document);
  if (data && isSound(data)) return data;
  throw new EarthAgentError("corrupt_file", `The classifier in ${path} is damaged.`, "Train and save it again.");
}

const kindOf = ({ band, quantity, unit }: Partial<Saved["bands"][number]>): string =>
  [band, quantity, unit && unit !== "1" && `in ${unit}`].filter(Boolean).join(" ");

/** The bands in the order of the training. Where each says what it is, they may come in any order. */
function matched({ bands }: Saved, image: readonly NamedBand[], path: string, { findings }: Reader): NamedBand[] {
  const fix = `It was trained on ${listSome(
    bands.map((band) => kindOf(band) || band.name),
    12,
  )}. Give those, in that order.`;
  if (image.length !== bands.length)
    throw badArgument(`${path} takes ${plural(bands.length, "band")}, not ${image.length}.`, fix);
  const left = image.map((each) => ({ ...each, kind: { ...each.field.meaning, band: each.field.meaning.bandName } }));
  const sorted = bands.flatMap((band) => {
    const at = left.findIndex(({ kind }) => kindOf(kind) !== "" && kindOf(kind) === kindOf(band));
    return at < 0 ? [] : left.splice(at, 1);
  });
  if (left.length === 0) {
    if (sorted.some(({ field }, at) => field !== image[at]?.field))
      findings.note("The bands were put in the order of the training.");
    return sorted;
  }
  for (const [at, { name, field }] of image.entries()) {
    const [then, now] = [present(bands[at]), { ...field.meaning, band: field.meaning.bandName }];
    if ((["band", "quantity", "unit"] as const).some((key) => then[key] && now[key] && then[key] !== now[key]))
      throw badArgument(`${name} is ${kindOf(now)}, where the classifier takes ${kindOf(then)}.`, fix);
  }
  return [...image];
}

/** A saved classifier, and an image's bands as it takes them. */
export async function openClassifier(
  path: string,
  given: readonly NamedBand[],
  reader: Reader,
): Promise<{ classifier: Classifier; image: Field[] }> {
  const saved = readSaved(path);
  const image = matched(saved, given, path, reader);
  for (const [at, { name, field }] of image.entries()) {
    const { min, max } = present(saved.bands[at]);
    const mean = meanOf(present((await reader.engine.summarize(jobOf([field])))[0]));
    if (mean < min || mean > max)
      reader.findings.warn(
        `${name} averages ${brief(mean, 4)}, outside the ${brief(min, 4)} to ${brief(max, 4)} of the training. Check its scale and the bands' order.`,
        { caution: "mixed_units" },
      );
  }
  const names = saved.classes.flatMap(({ code, name }) => (name === undefined ? [] : [[code, name] as const]));
  const classifier = {
    rule: saved.rule,
    codes: saved.classes.map(({ code }) => code),
    legend: names.length > 0 ? legend(names) : {},
    ranges: saved.bands.map(({ min, max }) => [min, max] as const),
  };
  return { classifier, image: image.map(({ field }) => field) };
}

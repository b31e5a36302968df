import { range } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { sharedFloats, sharedIntegers } from "../../core/shared-memory.ts";
import { listSome, plural } from "../../core/text.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Legend } from "../../sensors/classes.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { Examples, LabelledExamples } from "../../stats/classes/examples.ts";
import { joinForests, type ListedForest, orderOf } from "../../stats/classes/forest.ts";
import { fitGaussian, type Gaussian } from "../../stats/classes/gaussians.ts";
import { seedsFrom } from "../../stats/random.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { kernelField } from "../fields/field.ts";
import { onOneGrid } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import { tallyClasses, validClasses } from "./areas.ts";
import type classifyKernel from "./classify.kernel.ts";
import type { Labelling } from "./classify.kernel.ts";
import { drawPixels } from "./draw.ts";
import type growKernel from "./grow-forest.kernel.ts";
import { classWords, type Labelled, rasterized } from "./labels.ts";

export const CLASSIFIERS = ["random_forest", "maximum_likelihood"] as const;
export const TRAINING = { method: "random_forest", trees: 100, seed: 0 } as const;
export const MOST_TREES = 2000;

export interface Training {
  readonly method: (typeof CLASSIFIERS)[number];
  readonly trees: number;
  readonly seed: number;
}

export interface Classifier {
  readonly rule: { readonly forest: ListedForest } | { readonly gaussians: readonly Gaussian[] };
  /** Rising. */
  readonly codes: readonly number[];
  readonly legend: Legend;
  /** The least and the greatest value of each band among the training pixels. */
  readonly ranges: readonly (readonly [number, number])[];
}

/** Beyond these, more pixels cost time and memory and teach little. A rare class keeps a fair number. */
const [MOST_EXAMPLES, MOST_VALUES, FEWEST_KEPT] = [100_000, 4_000_000, 1000];
const TREES_IN_TASK = 10;

export const mostExamples = (bands: number): number => Math.min(MOST_EXAMPLES, Math.floor(MOST_VALUES / bands));

/** The bands of an image, where their pixels meet. */
export async function asImage(bands: readonly Field[], reader: Reader): Promise<Field[]> {
  for (const { meaning, files } of bands)
    if (isCodes(meaning) && meaning.quantity !== "mask")
      reader.findings.warn("holds flags or classes, and was used as a measurement. Leave it out.", { file: files[0] });
  const fields = await onOneGrid(bands, reader, true);
  if (fields.some((field, at) => field.node !== bands[at]?.node))
    reader.findings.note("Bands on other grids were brought onto the finest, by nearest pixel.");
  return fields;
}

export function examplesOf(bands: readonly Float64Array[]): Examples {
  const count = bands[0]?.length ?? 0;
  const values = new Float64Array(new SharedArrayBuffer(8 * count * bands.length));
  for (const [band, own] of bands.entries()) values.set(own, band * count);
  return { count, bands: bands.length, values };
}

async function trainingPixels(
  image: readonly Field[],
  training: Labelled,
  seed: number,
  reader: Reader,
): Promise<{ codes: Float64Array; bands: Float64Array[] }> {
  const map = await rasterized(training, ownerOf(present(image[0])), reader);
  const classes = validClasses(present((await tallyClasses(map, undefined, reader))[0]));
  const total = classes.reduce((sum, [, { pixels }]) => sum + pixels, 0);
  const share = Math.min(1, mostExamples(image.length) / total);
  if (share < 1) reader.findings.note(`Of ${total} training pixels, about ${mostExamples(image.length)} were drawn.`);
  const strata = classes.map(([code, { pixels }]) => ({
    code,
    pixels,
    wanted: Math.max(FEWEST_KEPT, Math.ceil(share * pixels)),
  }));
  const { codes, bands } = await drawPixels(map, strata, image, seed, reader);
  const whole = codes.map((_, pixel) => Number(bands.every((band) => Number.isFinite(band[pixel]))));
  const kept = (list: Float64Array): Float64Array => list.filter((_, pixel) => whole[pixel] === 1);
  return { codes: kept(codes), bands: bands.map(kept) };
}

async function grown(examples: LabelledExamples, { trees, seed }: Training, { engine }: Reader): Promise<ListedForest> {
  const [order, seeds] = [sharedIntegers(orderOf(examples)), seedsFrom(seed, trees)];
  const work = examples.values.length * trees * 10;
  await engine.expect(work);
  const parts = await engine.each(range(Math.ceil(trees / TREES_IN_TASK)), (task) => {
    const own = { ...examples, order, seeds: seeds.slice(task * TREES_IN_TASK, (task + 1) * TREES_IN_TASK) };
    return engine.aside(kernelNamed<typeof growKernel>("grow-forest"), own, work);
  });
  return joinForests(parts);
}

export async function trainClassifier(
  image: readonly Field[],
  training: Labelled,
  how: Training,
  reader: Reader,
): Promise<Classifier> {
  const { measure: legend, values, zones } = training;
  const file = zones.layer.path;
  if (!isCodes(legend))
    throw badArgument(
      `That field of ${file} holds measurements, not classes.`,
      "Choose one of texts or whole numbers.",
    );
  const pixels = await trainingPixels(image, training, how.seed, reader);
  const codes = [...new Set(pixels.codes)].sort((a, b) => a - b);
  if (codes.length < 2)
    throw new EarthAgentError(
      "no_data",
      `${file} covers valid pixels of ${codes[0] === undefined ? "no class" : `only ${classWords(codes[0], legend)}`}, and two classes are needed.`,
      "Check that its features lie on the image and hold pixel centres, and that no band has a gap there.",
    );
  const lost = [...new Set(values)].filter((code) => !codes.includes(code)).map((code) => classWords(code, legend));
  if (lost.length > 0)
    reader.findings.warn(`no valid pixel lies under ${listSome(lost)}, so the map cannot show it.`, { file });
  const labels = sharedIntegers(pixels.codes.map((code) => codes.indexOf(code)));
  const sizes = codes.map((_, label) => labels.filter((each) => each === label).length);
  const listed = codes.map((code, label) => `${sizes[label]} of ${classWords(code, legend)}`);
  reader.findings.note(`Trained on ${plural(image.length, "band")}, with pixels: ${listSome(listed, 20)}.`);
  const examples = { ...examplesOf(pixels.bands), labels, classes: codes.length };
  const gaussianOf = (code: number, label: number): Gaussian => {
    const fit = fitGaussian(examples, label);
    if (fit) return fit;
    throw badArgument(
      `The covariance of ${classWords(code, legend)} is singular: its ${plural(present(sizes[label]), "pixel")} do not vary in every band.`,
      "Give it more pixels, leave out bands that repeat others, or use random_forest.",
    );
  };
  return {
    rule:
      how.method === "random_forest"
        ? { forest: await grown(examples, how, reader) }
        : { gaussians: codes.map(gaussianOf) },
    codes,
    legend: { classes: legend.classes, classColours: legend.classColours },
    ranges: pixels.bands.map((band) => [band.reduce((a, b) => Math.min(a, b)), band.reduce((a, b) => Math.max(a, b))]),
  };
}

export function labelledField(image: readonly Field[], params: Labelling, legend: Legend): Field {
  const run = {
    kernel: kernelNamed<typeof classifyKernel>("classify"),
    params,
    inputs: image,
    planes: image.length + 1,
    effort: "forest" in params.rule ? 50 : 5,
  };
  return kernelField(present(image[0]).grid, run, { quantity: "land_cover", ...legend });
}

export function classified(image: readonly Field[], { rule, codes, legend }: Classifier): Field {
  if ("gaussians" in rule) return labelledField(image, { rule, codes }, legend);
  const { roots, tests, limits, next } = rule.forest;
  const forest = {
    roots: sharedIntegers(roots),
    tests: sharedIntegers(tests),
    limits: sharedFloats(limits),
    next: sharedIntegers(next),
  };
  return labelledField(image, { rule: { forest }, codes }, legend);
}

import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import type { Classifier } from "../../data/classes/classify.ts";
import {
  asImage,
  CLASSIFIERS,
  classified,
  MOST_TREES,
  TRAINING,
  trainClassifier,
} from "../../data/classes/classify.ts";
import { clustered, MOST_CLUSTERS } from "../../data/classes/cluster.ts";
import { featureMask, labelled, rasterized } from "../../data/classes/labels.ts";
import { classifierText, type NamedBand, openClassifier } from "../../data/classes/saved.ts";
import { ownerOf } from "../../data/fields/extents.ts";
import type { Field } from "../../data/fields/field.ts";
import { Zones } from "../../data/zones.ts";
import { summarizeValues } from "../../stats/summary.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Arguments } from "../../toolbox/declare/params.ts";
import { allSources, choice, file, integer, optional, output, source, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { allTouchedParam, maskParam, seedParam, vectorParams } from "../common/params.ts";
import { gridOfSource, layersOfSource } from "../common/sources.ts";
import { integerStorage } from "../common/storage.ts";
import { writeFields } from "../common/write-fields.ts";

const imageParams = {
  bands: allSources(
    "Rasters or queries, such as red, nir and ndvi.median(time). Every band and date of each is used.",
    {
      apart: true,
    },
  ),
  mask: maskParam,
};

async function openImage(
  { bands, mask, output_path }: Arguments<typeof imageParams> & { readonly output_path: string },
  context: ToolContext,
): Promise<NamedBand[]> {
  const layers = await mapInOrder(bands, 1, (each) => layersOfSource(each, context, { output: output_path, mask }));
  const fields = await asImage(
    layers.flat().map(({ field }) => field),
    context,
  );
  return layers.flat().map(({ name }, at) => ({ name, field: present(fields[at]) }));
}

async function writeMap(path: string, map: Field, codes: readonly number[], context: ToolContext): Promise<string> {
  const { min, max } = summarizeValues(codes);
  const storage = codes.every(Number.isInteger) && integerStorage(min, max);
  const { valid } = await writeFields(path, [map], context, { ...storage, masks: true });
  if (valid === 0) context.findings.warn("No pixel of the result is valid.", { caution: "no_data" });
  return path;
}

export const rasterize = defineTool({
  name: "rasterize",
  summary: "Draws a vector file on a raster's grid: a field's values, or a mask of 1 and 0.",
  details:
    "Polygons take the pixels whose centres they hold, and lines and points those they touch. Later features win. Numbers are kept; texts are numbered from 1 in sorted order, and their names are stored. With a field, the background is nodata.",
  standardOnly: true,
  acceptsCloud: true,
  params: {
    features_path: file("GeoJSON, a shapefile, a GeoPackage or a CSV of points, in any CRS."),
    reference_path: source("The raster or query whose grid it takes."),
    field: optional(text("The field to draw.")),
    all_touched: allTouchedParam,
    output_path: output("Where to write.", { suffix: "raster", keepsName: true }),
    ...vectorParams,
  },
  async run(args, context) {
    const grid = ownerOf(await gridOfSource(args.reference_path, context, args.output_path));
    const zones = await Zones.open(args.features_path, args, context);
    if (args.field === undefined)
      return writeMap(args.output_path, await featureMask(zones, grid, context), [0, 1], context);
    const features = labelled(zones.layer, args.field, context, args.all_touched);
    return writeMap(args.output_path, await rasterized(features, grid, context), features.values, context);
  },
});

const classifyParams = {
  bands: imageParams.bands,
  training_path: optional(file("Polygons or points of known classes, in any CRS.")),
  field: optional(text("Their field of classes: names or whole numbers.")),
  method: choice("The classifier.", CLASSIFIERS, { default: TRAINING.method }),
  trees: integer("Of the forest.", { default: TRAINING.trees, min: 1, max: MOST_TREES }),
  seed: seedParam,
  output_path: output("Where to write.", { suffix: "classes" }),
  save_path: output("Saves the classifier there, if given.", { suffix: "classifier", extension: ".json" }),
  classifier_path: optional(file("Instead of training: a saved classifier.")),
  mask: imageParams.mask,
  ...vectorParams,
};

async function classifierFor(
  bands: readonly NamedBand[],
  args: Arguments<typeof classifyParams>,
  context: ToolContext,
): Promise<{ classifier: Classifier; image: Field[] }> {
  const { training_path, field, classifier_path } = args;
  if (classifier_path && !training_path && !context.wasGiven("save_path"))
    return openClassifier(classifier_path, bands, context);
  if (classifier_path || !training_path)
    throw badArgument(
      "classify_pixels either trains or applies.",
      "Give training_path and field, or else classifier_path.",
    );
  const { layer } = await Zones.open(training_path, args, context);
  if (field === undefined) {
    const fields = Object.keys(layer.features[0]?.properties ?? {});
    throw new EarthAgentError(
      "bad_argument",
      "Nothing says which field holds the classes.",
      `Give field: ${fields.join(" or ")}.`,
    );
  }
  const image = bands.map((band) => band.field);
  return { image, classifier: await trainClassifier(image, labelled(layer, field, context), args, context) };
}

export const classifyPixels = defineTool({
  name: "classify_pixels",
  summary: "A land-cover map, from a random forest or maximum likelihood trained on polygons or points.",
  details:
    "A gap in any band gives nodata. Whole numbers are kept as classes; names are numbered from 1 in sorted order, and stored. It says nothing of its accuracy: use stratified_sample and assess_accuracy. A saved classifier takes the same bands of another scene.",
  source: "Breiman (2001), Machine Learning 45.",
  standardOnly: true,
  comparesDates: true,
  params: classifyParams,
  async run(args, context) {
    const bands = await openImage(args, context);
    const { classifier, image } = await classifierFor(bands, args, context);
    await writeMap(args.output_path, classified(image, classifier), classifier.codes, context);
    if (context.wasGiven("save_path")) {
      await writeFileAtomically(args.save_path, classifierText(classifier, bands));
      context.wrote(args.save_path);
    }
    return args.output_path;
  },
});

export const clusterPixels = defineTool({
  name: "cluster_pixels",
  summary: "Groups pixels into k classes without training data, by k-means.",
  details:
    "Bands are standardised. It keeps the best of ten starts on up to 100,000 random pixels. Clusters count from 1 by their first band, rising; what each stands for is yours to find.",
  standardOnly: true,
  comparesDates: true,
  params: {
    bands: imageParams.bands,
    k: integer("The number of clusters.", { min: 2, max: MOST_CLUSTERS }),
    seed: seedParam,
    output_path: output("Where to write.", { suffix: "clusters" }),
    mask: imageParams.mask,
  },
  async run(args, context) {
    const image = (await openImage(args, context)).map(({ field }) => field);
    return writeMap(args.output_path, await clustered(image, args.k, args.seed, context), [1, args.k], context);
  },
});

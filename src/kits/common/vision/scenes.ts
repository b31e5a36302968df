import { join } from "node:path";
import { groupBy, unique } from "../../../core/collections.ts";
import { badArgument, present } from "../../../core/errors.ts";
import { holdsFiles } from "../../../core/inputs.ts";
import { listSome } from "../../../core/text.ts";
import { Workspace } from "../../../core/workspace.ts";
import { hasRasterExtension, openRaster } from "../../../raster/open.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import type { Dataset } from "../../../toolbox/declare/params.ts";
import { type Annotated, annotated } from "../../../toolbox/declare/tool.ts";
import { paced } from "../../../vision/call.ts";
import { type Model, Models, modelName, sameLabel } from "../../../vision/models.ts";
import { Picture } from "../../../vision/picture.ts";
import {
  type Classifier,
  type ExampleScene,
  exampleClassifier,
  labelClassifier,
  type Ranking,
} from "../../../vision/scenes.ts";
import { type Common, suggesting, type Tools } from "./setting.ts";

interface Request extends Common {
  readonly image_paths: readonly Dataset[];
  readonly labels?: readonly string[] | undefined;
  readonly examples_path?: string | undefined;
}

export interface SceneClass {
  readonly predicted_class: string;
  readonly confidence: number;
  readonly top5_predictions: Ranking;
  readonly model: string;
}

/** With `labels`, only the sub-folders of those classes, spelt as the labels are. */
async function readExamples(workspace: Workspace, folder: string, labels: Request["labels"]): Promise<ExampleScene[]> {
  const examples: ExampleScene[] = [];
  for (const name of workspace.filesUnder(folder).filter((other) => other.includes("/") && hasRasterExtension(other))) {
    const own = present(name.split("/")[0]);
    const label = labels ? labels.find((wanted) => sameLabel(wanted, own)) : own;
    if (label)
      examples.push({ label, raster: await openRaster(join(folder, name), (path) => workspace.readable(path)) });
  }
  const found = unique(examples.map(({ label }) => label));
  const missing = labels?.filter((label) => !found.includes(label)) ?? [];
  if (missing.length === 0 && found.length >= 2) return examples;
  const problem = missing.length > 0 ? `no examples of ${listSome(missing)}` : "examples of fewer than two classes";
  throw badArgument(`${folder} has ${problem}.`, "Give it one sub-folder of images for each class, named after it.");
}

async function prepare(
  context: ToolContext,
  tools: Tools,
  request: Request,
): Promise<{ model: Model; classifier: Classifier }> {
  const models = new Models();
  const { labels, bands } = request;
  const bound = request.model ? undefined : models.bindingOf(tools[0]).examples;
  const folder = request.examples_path ?? bound;
  if (folder) {
    if (!holdsFiles(folder))
      throw badArgument(`The examples folder ${folder} does not exist.`, "Check it in models.json.");
    // A bound folder is the user's own choice, not the caller's, and so may lie anywhere.
    const within = request.examples_path
      ? context.workspace
      : new Workspace({ data: [folder], out: context.workspace.out, confined: false });
    const model = models.choose(request.model, tools, ["features"], "learn from examples");
    return {
      model,
      classifier: await exampleClassifier(context, model, await readExamples(within, folder, labels), bands),
    };
  }
  const model = models.choose(request.model, tools, ["text-classifier", "classifier"], "classify without examples");
  if (!labels && model.task !== "classifier")
    throw badArgument("There are no classes to choose among.", "Give labels or examples_path.");
  const classifier = await suggesting("With example images, classify_scene's examples_path needs no text model.", () =>
    labelClassifier(context, model, unique(labels ?? model.labels)),
  );
  return { model, classifier };
}

export async function classify(context: ToolContext, tools: Tools, request: Request): Promise<SceneClass[]> {
  const { model, classifier } = await prepare(context, tools, request);
  const classes: SceneClass[] = [];
  for (const image of paced(context, request.image_paths, model.size ** 2)) {
    const ranking = await classifier(await Picture.open(context, image, request.bands));
    const top5_predictions = ranking.slice(0, 5).map(([label, share]): Ranking[0] => [label, Number(share.toFixed(4))]);
    const [predicted_class, confidence] = present(top5_predictions[0]);
    classes.push({ predicted_class, confidence, top5_predictions, model: modelName(model) });
  }
  return classes;
}

export async function classifyScenes(context: ToolContext, request: Request): Promise<Annotated> {
  const classes = await classify(context, ["classify_scene"], request);
  // A language model is shown only the start of a long list, and must not be left to count.
  const tally = [...groupBy(classes, ({ predicted_class }) => predicted_class)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([label, { length }]) => `${label} ${length}`);
  if (classes.length > 1) context.findings.note(`Images of each class: ${tally.join(", ")}.`);
  return annotated(classes, { labels: request.image_paths.map(({ path, date }) => ({ file: path, date })) });
}

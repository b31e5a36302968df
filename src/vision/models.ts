import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { mapValues } from "../core/collections.ts";
import { configPath } from "../core/config.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { quote, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";

type Triple = [number, number, number];

const IMAGENET = { mean: [0.485, 0.456, 0.406] as Triple, std: [0.229, 0.224, 0.225] as Triple };
const CLIP = { mean: [0.48145466, 0.4578275, 0.40821073], std: [0.26862954, 0.26130258, 0.27577711] };

const triple = (item: z.ZodNumber): z.ZodType<Triple> => z.tuple([item, item, item]);

const manifest = z
  .strictObject({
    task: z.enum(["features", "classifier", "text-classifier", "detector", "text-detector", "segmenter", "outliner"]),
    /** A Hugging Face id. Without one, `file` is a path from the folder of the models file. */
    repo: z.string().optional(),
    revision: z.string().optional(),
    file: z.string().min(1),
    sha256: z.string().optional(),
    megabytes: z.number().optional(),
    licence: z.string().optional(),
    /** The side of the square that the network takes. */
    size: z.int().min(16).max(4096).default(224),
    /** Applied to red, green and blue from 0 to 1. */
    mean: triple(z.number()).default([0, 0, 0]),
    std: triple(z.number().positive()).default([1, 1, 1]),
    /** The metres per pixel that it was trained on. */
    resolution: z.number().positive().optional(),
    labels: z.array(z.string().min(1)).default([]),
    /** What a classifier or segmenter gives. */
    scores: z.enum(["logits", "probabilities"]).default("logits"),
    /** Whether a detector's output ends with an angle. */
    rotated: z.boolean().default(false),
    minScore: z.number().min(0).max(1).default(0.25),
  })
  .refine(({ task, labels }) => labels.length > 0 || !["classifier", "detector", "segmenter"].includes(task), {
    message: "this task needs the names of the model's classes",
    path: ["labels"],
  })
  .transform((model) => (model.task === "features" || model.task === "outliner" ? { ...model, ...IMAGENET } : model));

export type Task = z.infer<typeof manifest>["task"];
export type Model = z.infer<typeof manifest> & { readonly name: string; readonly device: string };

/** Whether it works from boxes, points or example images, rather than from names. */
const isPrompted = (task: Task): boolean => task === "features" || task === "outliner";

/** The first of each task is its default. */
const BUILT_IN = {
  "dinov2-small": {
    task: "features",
    repo: "facebook/dinov2-small",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    file: "model.safetensors",
    sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    megabytes: 88,
    licence: "Apache-2.0",
  },
  "siglip-base": {
    task: "text-classifier",
    repo: "google/siglip-base-patch16-224",
    revision: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    file: "model.safetensors",
    sha256: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    megabytes: 813,
    licence: "Apache-2.0",
    mean: [0.5, 0.5, 0.5],
    std: [0.5, 0.5, 0.5],
  },
  "owlvit-base": {
    task: "text-detector",
    repo: "google/owlvit-base-patch32",
    revision: "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    file: "model.safetensors",
    sha256: "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
    megabytes: 613,
    licence: "Apache-2.0",
    size: 768,
    ...CLIP,
  },
  "sam-base": {
    task: "outliner",
    repo: "facebook/sam-vit-base",
    revision: "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    file: "model.safetensors",
    sha256: "892c410e496344e527255ccdcb2cb7244a609acb5389c7c4fdba1288f861c579",
    megabytes: 375,
    licence: "Apache-2.0",
    size: 1024,
  },
  "clip-vit-base-patch32": {
    task: "text-classifier",
    repo: "Xenova/clip-vit-base-patch32",
    file: "onnx/model.onnx",
    megabytes: 600,
    licence: "MIT",
    ...CLIP,
  },
  "owlv2-base": {
    task: "text-detector",
    repo: "onnx-community/owlv2-base-patch16-ensemble-ONNX",
    file: "onnx/model.onnx",
    megabytes: 600,
    licence: "Apache-2.0",
    size: 960,
    minScore: 0.1,
    ...CLIP,
  },
};

const BINDABLE = [
  ...["classify_scene", "detect_objects", "count_objects", "locate_object"],
  ...["segment_objects", "segment_classes", "detect_change"],
  ...["MSCN", "RemoteCLIP", "SM3Det", "Strip_R_CNN", "RemoteSAM", "InstructSAM", "SAM2", "ChangeOS"],
] as const;

const modelsFile = z.strictObject({
  version: z.literal(1),
  /** An execution provider of ONNX Runtime. */
  device: z.enum(["cpu", "cuda", "dml", "coreml", "webgpu"]).default("cpu"),
  models: z.record(z.string(), manifest).default({}),
  bindings: z
    .partialRecord(z.enum(BINDABLE), z.strictObject({ model: z.string().optional(), examples: z.string().optional() }))
    .default({}),
});

/** Beside the configuration, and never in the data: it names the files that inference reads. */
function modelsPath(): string {
  return join(dirname(resolve(configPath())), "models.json");
}

function readModelsFile(path: string): z.infer<typeof modelsFile> {
  const content = existsSync(path) ? tryParseJson(readText(path)) : { version: 1 };
  const { data, error } = modelsFile.safeParse(content);
  if (data) return data;
  const problems = error.issues.map(({ path: place, message }) => `${place.join(".") || "the file"}: ${message}`);
  const problem = content === undefined ? "is not valid JSON" : `is not valid: ${problems.join("; ")}`;
  throw new EarthAgentError("bad_config", `The models file ${path} ${problem}.`, "docs/vision.md shows its form.");
}

/** The built-in models, and the user's own with the tools that they are bound to. */
export class Models {
  private readonly path = modelsPath();
  private readonly file = readModelsFile(this.path);
  private readonly all = new Map(
    Object.entries({ ...mapValues(BUILT_IN, (entry) => manifest.parse(entry)), ...this.file.models }),
  );

  private get(name: string, tasks: readonly Task[], use: string): Model {
    const model = this.all.get(name);
    if (model && tasks.includes(model.task)) {
      const file = model.repo ? model.file : resolve(dirname(this.path), model.file);
      return { ...model, name, file, device: this.file.device };
    }
    const fitting = [...this.all].flatMap(([other, { task }]) => (tasks.includes(task) ? [other] : []));
    const problem = model
      ? `${name} is a ${model.task} model, which cannot ${use}.`
      : `There is no model ${quote(name)}.`;
    const known = fitting.length > 0 ? `Use ${fitting.join(" or ")}, or add` : "Add";
    throw new EarthAgentError("no_model", problem, `${known} a ${tasks.join(" or ")} to ${this.path}.`);
  }

  /** The model that was asked for, else the first that is bound to one of `tools`, else the built-in one for the first of `tasks`. */
  choose(asked: string | undefined, tools: readonly string[], tasks: readonly Task[], use: string): Model {
    const bound = tools
      .flatMap((tool) => this.bindingOf(tool).model ?? [])
      .find((name) => {
        const task = this.all.get(name)?.task;
        // A tool may work from examples or without them, and a binding is for one of the two ways.
        return !task || tasks.includes(task) || (task !== "features" && !tasks.every(isPrompted));
      });
    const name = asked ?? bound ?? this.defaultFor(present(tasks[0]));
    if (name) return this.get(name, tasks, use);
    const fix = `Give labels or examples_path, or bind a ${tasks.join(" or ")} to ${tools[0]} in ${this.path}.`;
    throw new EarthAgentError("no_model", `No model is set up to ${use}.`, fix);
  }

  /** A built-in name that the user has given to weights of their own goes first. */
  private defaultFor(wanted: Task): string | undefined {
    const names = Object.entries(BUILT_IN).flatMap(([name, { task }]) => (task === wanted ? name : []));
    return names.find((name) => name in this.file.models) ?? names[0];
  }

  /** The built-in model for a task, to assist the one that was chosen. */
  assistant(task: "features" | "text-classifier" | "outliner"): Model {
    return this.get(present(Object.entries(BUILT_IN).find(([, entry]) => entry.task === task))[0], [task], "assist");
  }

  bindingOf(tool: string): { readonly model?: string | undefined; readonly examples?: string | undefined } {
    const { model, examples } = this.file.bindings[tool as (typeof BINDABLE)[number]] ?? {};
    return { model, examples: examples && resolve(dirname(this.path), examples) };
  }
}

/** Whether its graphs are built here, rather than read from an ONNX file. */
export function isSafetensors({ file }: Model): boolean {
  return file.endsWith(".safetensors");
}

/** How results name a model: by where its weights came from. */
export function modelName({ name, repo }: Model): string {
  return repo ?? name;
}

/** Class names that differ only in case, separators or a plural ending are the same. */
export function sameLabel(a: string, b: string): boolean {
  const [x, y] = [a, b].map((name) => name.toLowerCase().replace(/[\s_-]+/g, ""));
  return x === y || ["s", "es"].some((ending) => x + ending === y || y + ending === x);
}

/** Which of a model's own classes `name` means. */
export function labelIndex(model: Model, name: string): number {
  const index = model.labels.findIndex((label) => sameLabel(label, name));
  if (index >= 0) return index;
  const fix = `Its classes are: ${model.labels.join(", ")}.`;
  throw new EarthAgentError("no_model", `${model.name} does not know ${quote(name)}.`, fix);
}

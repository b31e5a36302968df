import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { EarthAgentError, messageOf, present } from "../core/errors.ts";
import { realPath, stampOf } from "../core/files.ts";
import { fetchHubFile } from "../core/hub.ts";
import type { Graph, Tensor } from "../networks/graph.ts";
import { type Feeds, loadRuntime, openSession, type Session } from "../networks/runtime.ts";
import { Safetensors } from "../networks/safetensors.ts";
import { bytesOf } from "../raster/types.ts";
import type { Call } from "./call.ts";
import { remembered } from "./feature-cache.ts";
import type { Model } from "./models.ts";
import type { View } from "./picture.ts";

/** One of the graphs that are built from a model's safetensors. */
export interface Part {
  /** Tells it from the model's other parts and variants. */
  readonly key: string;
  build(weights: Safetensors): Graph;
}

const sessions = new Map<string, Promise<Session>>();
const downloads = new Map<string, Promise<string>>();

function download(call: Call, model: Model & { repo: string }, file: string): Promise<string> {
  let [scheduled, counted] = [0, 0];
  const onProgress = ({ done, total }: { done: number; total: number }): void => {
    call.work(total - scheduled, done - counted);
    [scheduled, counted] = [total, done];
  };
  const sha256 = file === model.file ? model.sha256 : undefined;
  return fetchHubFile(
    { repo: model.repo, revision: model.revision, file, sha256 },
    { signal: call.signal, onProgress },
  );
}

/** The model's weights, or a file that goes with them, from the hub's cache or the user's folder. */
export async function modelFile(call: Call, model: Model, companion?: string): Promise<string> {
  const { repo } = model;
  if (!repo) {
    const path = companion ? join(dirname(model.file), companion) : model.file;
    if (existsSync(path)) return path;
    throw new EarthAgentError("no_model", `${path}, of ${model.name}, does not exist.`, "Check it in models.json.");
  }
  // The scenes of one call start together, and must not each download the file.
  const key = posix.join(repo, companion ?? model.file);
  for (let other = downloads.get(key); other; other = downloads.get(key)) await other.catch(() => {});
  const started = download(call, { ...model, repo }, companion ?? model.file).finally(() => downloads.delete(key));
  downloads.set(key, started);
  return started;
}

export function modelFault(model: Model, problem: string): EarthAgentError {
  return new EarthAgentError("model_error", `${model.name} ${problem}.`, "Check its entry in models.json.");
}

/** A model, or a part of one. It is loaded when it first has to run, which the cache of features may spare it. */
export class Network {
  private constructor(
    readonly model: Model,
    private readonly path: string,
    private readonly part: Part | undefined,
  ) {}

  /** Without a `part`, the model's file is ONNX. */
  static async open(call: Call, model: Model, part?: Part): Promise<Network> {
    await loadRuntime();
    return new Network(model, await modelFile(call, model), part);
  }

  /** Changes with anything that the outputs depend on, beside the inputs. */
  get key(): string {
    return [realPath(this.path), stampOf(this.path), this.part?.key, this.model.device].join("|");
  }

  private async session(): Promise<Session> {
    const { model, path, part, key } = this;
    const session = sessions.get(key) ?? openSession(part?.build(new Safetensors(path)) ?? path, model.device);
    sessions.set(key, session);
    return session.catch((error) => {
      sessions.delete(key);
      throw modelFault(model, `could not be loaded on ${model.device}: ${messageOf(error)}`);
    });
  }

  pixelsOf({ width, height, planes }: View): Tensor {
    const area = width * height;
    const data = new Float32Array(3 * area);
    for (let channel = 0; channel < 3; channel++) {
      const [mean, std] = [present(this.model.mean[channel]), present(this.model.std[channel])];
      for (let i = channel * area; i < (channel + 1) * area; i++) data[i] = ((planes[i] as number) - mean) / std;
    }
    return { data, dims: [1, 3, height, width] };
  }

  /** The one input that `feeds` does not name takes its `pixels`. It gives the `outputs`, by default the first. */
  async run(feeds: Feeds, outputs?: readonly string[]): Promise<Tensor[]> {
    const [{ model }, session] = [this, await this.session()];
    const inputs = session.inputs.map((name) => [name, feeds[name] ?? feeds.pixels]);
    const results = await session.run(Object.fromEntries(inputs)).catch((error) => {
      throw modelFault(model, `failed: ${messageOf(error).replace(/\s+/g, " ")}`);
    });
    return (outputs ?? session.outputs.slice(0, 1)).map((name) => {
      const { data, dims = [] } = results[name] ?? {};
      if (!(data instanceof Float32Array)) throw modelFault(model, `has no float32 output "${name}"`);
      if (data.some(Number.isNaN)) throw modelFault(model, "gave values that are not numbers");
      return { data, dims };
    });
  }

  /** As `run`, through the cache of features. */
  recall(feeds: Feeds, outputs?: readonly string[]): Promise<Tensor[]> {
    const inputs = Object.values(feeds).flatMap(({ data, dims }) => [String(dims), bytesOf(data)]);
    return remembered([this.key, String(outputs), ...inputs], () => this.run(feeds, outputs));
  }

  /** The first output for a view. */
  async see(view: View): Promise<Tensor> {
    return present((await this.run({ pixels: this.pixelsOf(view) }))[0]);
  }
}

import { existsSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, posix } from "node:path";
import { lazy, range } from "../core/collections.ts";
import { EarthAgentError, messageOf, present } from "../core/errors.ts";
import { fetchHubFile } from "../core/hub.ts";
import { importOptional } from "../core/optional.ts";
import type { Call } from "./call.ts";
import type { Model } from "./models.ts";
import { Graph, type TensorData } from "./onnx.ts";
import type { View } from "./picture.ts";

export interface Tensor<Data = Float32Array> {
  readonly data: Data;
  readonly dims: readonly number[];
}

interface Session {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  run(feeds: Record<string, unknown>): Promise<Record<string, Tensor<unknown>>>;
}

/** The part of onnxruntime-node that is used. */
interface Runtime {
  readonly InferenceSession: { create(model: string | Uint8Array, options: object): Promise<Session> };
  readonly Tensor: new (data: TensorData, dims: readonly number[]) => unknown;
}

const sessions = new Map<string, Promise<Session>>();
const downloads = new Map<string, Promise<string>>();

function loadRuntime(): Promise<Runtime> {
  process.env.ORT_DISABLE_TELEMETRY ??= "1";
  return importOptional<Runtime>("vision");
}

const scatterSession = lazy(async () => {
  const graph = new Graph();
  const rows = graph.input("rows", 2);
  graph.output("sum", graph.node("Gemm", [rows, rows], { transA: 1 }));
  return (await loadRuntime()).InferenceSession.create(graph.encode(), { intraOpNumThreads: 1 });
});

/** The sum of the rows' outer products. In JavaScript it would take longer than the network does. */
export async function scatter(rows: readonly Float32Array[]): Promise<Float32Array[]> {
  const { length } = present(rows[0]);
  const data = new Float32Array(rows.length * length);
  for (const [index, row] of rows.entries()) data.set(row, index * length);
  const input = new (await loadRuntime()).Tensor(data, [rows.length, length]);
  const sum = present((await (await scatterSession()).run({ rows: input })).sum).data as Float32Array;
  return range(length).map((row) => sum.subarray(row * length, (row + 1) * length));
}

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

/** A model that is ready to run. */
export class Network {
  private constructor(
    readonly model: Model,
    private readonly runtime: Runtime,
    private readonly session: Session,
  ) {}

  /** `build` makes an ONNX model of weights that are not one; its `key` tells variants apart. */
  static async open(
    call: Call,
    model: Model,
    build?: { readonly key: string; graph(path: string): Uint8Array },
  ): Promise<Network> {
    const runtime = await loadRuntime();
    const path = await modelFile(call, model);
    const key = [path, statSync(path).mtimeMs, build?.key, model.device].join("|");
    const options = {
      executionProviders: [model.device],
      intraOpNumThreads: availableParallelism(),
      logSeverityLevel: 4,
      // Threads that spin between runs would starve the work done between tiles.
      extra: { session: { intra_op: { allow_spinning: "0" } } },
    };
    const session = sessions.get(key) ?? runtime.InferenceSession.create(build?.graph(path) ?? path, options);
    sessions.set(key, session);
    try {
      return new Network(model, runtime, await session);
    } catch (error) {
      sessions.delete(key);
      throw modelFault(model, `could not be loaded on ${model.device}: ${messageOf(error)}`);
    }
  }

  /** The view goes to the one input that `others` does not name. It gives the `outputs`, by default the first. */
  async run(view: View, others: Record<string, Tensor<TensorData>> = {}, outputs?: string[]): Promise<Tensor[]> {
    const { model, runtime, session } = this;
    const area = view.width * view.height;
    const pixels = new Float32Array(3 * area);
    for (let channel = 0; channel < 3; channel++) {
      const [mean, std] = [present(model.mean[channel]), present(model.std[channel])];
      for (let i = channel * area; i < (channel + 1) * area; i++) pixels[i] = ((view.planes[i] as number) - mean) / std;
    }
    const feeds = session.inputNames.map((name) => {
      const { data, dims } = others[name] ?? { data: pixels, dims: [1, 3, view.height, view.width] };
      return [name, new runtime.Tensor(data, dims)];
    });
    const results = await session.run(Object.fromEntries(feeds)).catch((error) => {
      throw modelFault(model, `failed: ${messageOf(error).replace(/\s+/g, " ")}`);
    });
    return (outputs ?? session.outputNames.slice(0, 1)).map((name) => {
      const { data, dims = [] } = results[name] ?? {};
      if (!(data instanceof Float32Array)) throw modelFault(model, `has no float32 output "${name}"`);
      if (data.some(Number.isNaN)) throw modelFault(model, "gave values that are not numbers");
      return { data, dims };
    });
  }
}

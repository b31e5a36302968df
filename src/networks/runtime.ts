import { availableParallelism } from "node:os";
import { mapValues } from "../core/collections.ts";
import { importOptional } from "../core/optional.ts";
import type { Graph, Tensor, TensorData } from "./graph.ts";

export type Feeds = Readonly<Record<string, Tensor<TensorData>>>;

export interface Session {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  run(feeds: Feeds): Promise<Record<string, Tensor<unknown>>>;
}

interface InferenceSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  run(feeds: Record<string, unknown>): Promise<Record<string, Tensor<unknown>>>;
}

/** The part of onnxruntime-node that is used. */
interface Runtime {
  readonly InferenceSession: { create(model: string | Uint8Array, options: object): Promise<InferenceSession> };
  readonly Tensor: new (data: TensorData, dims: readonly number[]) => unknown;
}

export function loadRuntime(): Promise<Runtime> {
  process.env.ORT_DISABLE_TELEMETRY ??= "1";
  return importOptional<Runtime>("vision");
}

/** `model` is a graph, or the path of an ONNX file. `device` is an execution provider. */
export async function openSession(model: Graph | string, device = "cpu"): Promise<Session> {
  const runtime = await loadRuntime();
  const session = await runtime.InferenceSession.create(typeof model === "string" ? model : model.encode(), {
    executionProviders: [device],
    intraOpNumThreads: availableParallelism(),
    logSeverityLevel: 4,
    // Threads that spin between runs would starve the work done between tiles.
    extra: { session: { intra_op: { allow_spinning: "0" } } },
  });
  return {
    inputs: session.inputNames,
    outputs: session.outputNames,
    run: async (feeds) => session.run(mapValues(feeds, ({ data, dims }) => new runtime.Tensor(data, dims))),
  };
}

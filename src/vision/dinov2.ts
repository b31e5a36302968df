import { readFileSync } from "node:fs";
import { range } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { isRecord, tryParseJson } from "../core/json.ts";
import { Graph } from "./onnx.ts";

/** The side of the square of input pixels behind one feature vector. */
export const PATCH = 14;
const HEAD_WIDTH = 64;
const EPSILON = { float: 1e-6 };

interface Weights {
  readonly data: Float32Array;
  readonly shape: readonly number[];
}

interface Entry {
  readonly dtype: string;
  readonly shape: number[];
  readonly data_offsets: [number, number];
}

function readSafetensors(path: string): { names: string[]; get(name: string): Weights } {
  const unusable = (problem: string): EarthAgentError =>
    new EarthAgentError(
      "no_model",
      `${path} ${problem}.`,
      "Give DINOv2's model.safetensors, or delete a damaged copy.",
    );
  const file = readFileSync(path);
  const start = 8 + (file.length < 8 ? 0 : Number(file.readBigUInt64LE()));
  const header = start <= file.length && tryParseJson(file.toString("utf8", 8, start));
  if (!isRecord(header)) throw unusable("is not a safetensors file");
  // Registers are further tokens, without which the other weights give other features.
  if ("embeddings.register_tokens" in header) throw unusable("is a DINOv2 with registers");
  const get = (name: string): Weights => {
    const entry = header[name] as Entry | undefined;
    if (entry?.dtype !== "F32") throw unusable(`has no float32 tensor ${name}`);
    const [from, to] = entry.data_offsets;
    if (start + to > file.length) throw unusable("is cut short");
    const offset = file.byteOffset + start;
    return { data: new Float32Array(file.buffer.slice(offset + from, offset + to)), shape: entry.shape };
  };
  return { names: Object.keys(header), get };
}

/**
 * The vision transformer of Oquab et al. (2023) as an ONNX model, from weights in the layout of Hugging Face's
 * `Dinov2Model`. It takes `pixels` (1 x 3 x height x width) and gives `tokens`: the class token, then one for each
 * patch, normalised after a share (0 to 1) of its blocks. A token holds its features at all the `depths`, end to end.
 */
export function dinov2Graph(path: string, depths: readonly number[]): Uint8Array {
  const { names, get } = readSafetensors(path);
  const graph = new Graph();
  const constant = ({ data, shape }: Weights): string => graph.constant(data, shape);
  const weight = (name: string): string => constant(get(name));
  const linear = (x: string, name: string): string => {
    const product = graph.node("MatMul", [x, graph.node("Transpose", [weight(`${name}.weight`)])]);
    return graph.node("Add", [product, weight(`${name}.bias`)]);
  };
  const normalised = (x: string, name: string): string =>
    graph.node("LayerNormalization", [x, weight(`${name}.weight`), weight(`${name}.bias`)], { epsilon: EPSILON });

  const positions = get("embeddings.position_embeddings");
  const [, count = 1, width = 0] = positions.shape;
  const side = Math.round(Math.sqrt(count - 1));
  const projection = ["weight", "bias"].map((part) => weight(`embeddings.patch_embeddings.projection.${part}`));
  const patches = graph.node("Conv", [graph.input("pixels", 4), ...projection], { strides: [PATCH, PATCH] });
  const square = constant({ data: positions.data.subarray(width), shape: [1, side, side, width] });
  const planes = graph.node("Transpose", [square], { perm: [0, 3, 1, 2] });
  const fitted = graph.node("Resize", [planes, "", "", graph.node("Shape", [patches])], { mode: "cubic" });
  const rows = graph.node("Reshape", [graph.node("Add", [patches, fitted]), graph.integers(1, width, -1)]);
  const first = get("embeddings.cls_token").data.map((value, index) => value + (positions.data[index] as number));
  const sequence = [graph.constant(first, [1, 1, width]), graph.node("Transpose", [rows], { perm: [0, 2, 1] })];
  let x = graph.node("Concat", sequence, { axis: 1 });

  const blocks = names.filter((name) => name.endsWith(".norm1.weight")).length;
  const stops = depths.map((depth) => Math.round(blocks * depth));
  const states = [x];
  for (const index of range(Math.max(...stops))) {
    const block = `encoder.layer.${index}`;
    const added = (change: string, scale: string): string =>
      graph.node("Add", [x, graph.node("Mul", [change, weight(`${block}.${scale}.lambda1`)])]);
    const input = normalised(x, `${block}.norm1`);
    const heads = ["query", "key", "value"].map((part) => linear(input, `${block}.attention.attention.${part}`));
    const attended = graph.node("com.microsoft:MultiHeadAttention", heads, { num_heads: width / HEAD_WIDTH });
    x = added(linear(attended, `${block}.attention.output.dense`), "layer_scale1");
    const hidden = graph.node("Gelu", [linear(normalised(x, `${block}.norm2`), `${block}.mlp.fc1`)]);
    x = added(linear(hidden, `${block}.mlp.fc2`), "layer_scale2");
    states.push(x);
  }
  const features = stops.map((stop) => normalised(present(states[stop]), "layernorm"));
  graph.output("tokens", graph.node("Concat", features, { axis: 2 }));
  return graph.encode();
}

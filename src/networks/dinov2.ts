import { present } from "../core/errors.ts";
import { Layers } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";

/** The side of the square of input pixels behind one feature vector. */
export const PATCH = 14;
const HEAD_WIDTH = 64;

/**
 * The vision transformer of Oquab et al. (2023), from the weights of Hugging Face's `Dinov2Model`. It takes `pixels` and
 * gives `tokens`: the class token, then one for each patch, normalised after a share (0 to 1) of its blocks. A token
 * holds its features at all the `depths`, end to end.
 */
export function dinov2(weights: Safetensors, depths: readonly number[]): Layers {
  // Registers are further tokens, without which the other weights give other features.
  if (weights.has("embeddings.register_tokens")) throw weights.unusable("is a DINOv2 with registers");
  const net = new Layers(weights, 1e-6);
  const positions = weights.get("embeddings.position_embeddings");
  const [, count = 1, width = 0] = positions.dims;
  const side = Math.round(Math.sqrt(count - 1));
  const patches = net.patches("embeddings.patch_embeddings.projection");
  const planes = net.permuted(net.constant(positions.data.subarray(width), [1, side, side, width]), 0, 3, 1, 2);
  const fitted = net.node("Resize", [planes, "", "", net.node("Shape", [patches])], { mode: "cubic" });
  const first = weights.get("embeddings.cls_token").data.map((value, i) => value + (positions.data[i] as number));
  let x = net.node("Concat", [net.constant(first, [1, 1, width]), net.tokens(net.add(patches, fitted))], { axis: 1 });

  const blocks = net.listed("encoder.layer");
  const stops = depths.map((depth) => Math.round(blocks.length * depth));
  const states = [x];
  for (const block of blocks.slice(0, Math.max(...stops))) {
    const added = (change: string, scale: string): string =>
      net.add(x, net.node("Mul", [change, net.weight(`${block}.${scale}.lambda1`)]));
    const input = net.normalised(x, `${block}.norm1`);
    const heads = ["query", "key", "value"].map((part) => net.linear(input, `${block}.attention.attention.${part}`));
    x = added(net.linear(net.attended(heads, width / HEAD_WIDTH), `${block}.attention.output.dense`), "layer_scale1");
    const mlp = [`${block}.mlp.fc1`, `${block}.mlp.fc2`];
    x = added(net.perceptron(net.normalised(x, `${block}.norm2`), mlp, "gelu"), "layer_scale2");
    states.push(x);
  }
  const features = stops.map((stop) => net.normalised(present(states[stop]), "layernorm"));
  net.output("tokens", net.node("Concat", features, { axis: 2 }));
  return net;
}

import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { Layers, type Tower } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";

// Zhai et al. (2023), from the weights of Hugging Face's `SiglipModel`.

const EPSILON = 1e-6;
const HEAD = "vision_model.head";

/**
 * It takes `pixels` and gives `embedding`, whose product with a phrase's is their logit but for a constant, and the
 * same for each of the `patches`.
 */
export function siglipImage(weights: Safetensors, tower: Tower): Layers {
  const net = new Layers(weights, EPSILON);
  const patches = net.tokens(net.patches("vision_model.embeddings.patch_embedding"));
  const placed = net.add(patches, net.weight("vision_model.embeddings.position_embedding.weight"));
  const tokens = net.normalised(net.tower(placed, "vision_model", tower), "vision_model.post_layernorm");

  // A learnt probe attends to the patches. Its three projections are saved as one.
  const [matrix, bias] = [net.weight(`${HEAD}.attention.in_proj_weight`), net.weight(`${HEAD}.attention.in_proj_bias`)];
  const [, , width = 0] = weights.dimsOf(`${HEAD}.probe`);
  const projected = range(3).map((part) => {
    const own = (all: string): string => net.sliced(all, 0, part * width, (part + 1) * width);
    const input = part === 0 ? net.weight(`${HEAD}.probe`) : tokens;
    return net.add(net.node("MatMul", [input, net.permuted(own(matrix), 1, 0)]), own(bias));
  });
  // What the probe would gather from one patch alone is that patch's value, which so gets an embedding of its own.
  const gathered = net.node("Concat", [net.attended(projected, tower.heads), present(projected[2])], { axis: 1 });
  const pooled = net.linear(gathered, `${HEAD}.attention.out_proj`);
  const mlp = [`${HEAD}.mlp.fc1`, `${HEAD}.mlp.fc2`];
  const all = net.add(pooled, net.perceptron(net.normalised(pooled, `${HEAD}.layernorm`), mlp, tower.activation));
  const scaled = net.node("Mul", [net.unit(all), net.node("Exp", [net.weight("logit_scale")])]);
  net.output("embedding", net.sliced(scaled, 1, 0, 1));
  net.output("patches", net.sliced(scaled, 1, 1));
  return net;
}

/** It takes `ids`, padded to its full length as in its training, and gives a unit `embedding`. */
export function siglipText(weights: Safetensors, tower: Tower): Layers {
  const net = new Layers(weights, EPSILON);
  net.output("embedding", net.unit(net.linear(net.lastWord("text_model", tower, false), "text_model.head")));
  return net;
}

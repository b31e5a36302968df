import { Layers, type Tower } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";

// Radford et al. (2021), from the weights of Hugging Face's `CLIPModel`.

export const CLIP_EPSILON = 1e-5;

/** The class token, then one for each patch. `firstNorm` is spelt differently in CLIP's weights and in OWL-ViT's. */
export function clipTokens(net: Layers, name: string, firstNorm: string, tower: Tower): string {
  const first = net.reshaped(net.weight(`${name}.embeddings.class_embedding`), 1, 1, -1);
  const tokens = net.node("Concat", [first, net.tokens(net.patches(`${name}.embeddings.patch_embedding`))], {
    axis: 1,
  });
  const placed = net.add(tokens, net.weight(`${name}.embeddings.position_embedding.weight`));
  return net.normalised(
    net.tower(net.normalised(placed, `${name}.${firstNorm}`), name, tower),
    `${name}.post_layernorm`,
  );
}

/** It takes `pixels` and gives `embedding`, whose product with a phrase's is their logit. */
export function clipImage(weights: Safetensors, tower: Tower): Layers {
  const net = new Layers(weights, CLIP_EPSILON);
  const first = net.sliced(clipTokens(net, "vision_model", "pre_layrnorm", tower), 1, 0, 1);
  const scale = net.node("Exp", [net.weight("logit_scale")]);
  net.output("embedding", net.node("Mul", [net.unit(net.linear(first, "visual_projection")), scale]));
  return net;
}

/** It takes `ids`, with no padding, and gives a unit `embedding`. */
export function clipText(weights: Safetensors, tower: Tower, prefix = ""): Layers {
  const net = new Layers(weights, CLIP_EPSILON);
  net.output(
    "embedding",
    net.unit(net.linear(net.lastWord(`${prefix}text_model`, tower, true), `${prefix}text_projection`)),
  );
  return net;
}

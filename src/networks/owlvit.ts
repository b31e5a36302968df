import { range } from "../core/collections.ts";
import { CLIP_EPSILON, clipText, clipTokens } from "./clip.ts";
import { Layers, type Tower } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";

// Minderer et al. (2022), from the weights of Hugging Face's `OwlViTForObjectDetection`.

const logit = (share: number): number => Math.log(share + 1e-4) - Math.log1p(1e-4 - share);

/**
 * It takes `pixels` and gives, for each patch, one of `boxes` (the centre and the sides, as shares of the view), of
 * `classes` and of `shifts`. A box's logit for a phrase is its class times the phrase's embedding, plus its shift.
 */
export function owlvitImage(weights: Safetensors, tower: Tower): Layers {
  const net = new Layers(weights, CLIP_EPSILON);
  const tokens = clipTokens(net, "owlvit.vision_model", "pre_layernorm", tower);
  const patches = net.normalised(
    net.node("Mul", [net.sliced(tokens, 1, 1), net.sliced(tokens, 1, 0, 1)]),
    "layer_norm",
  );

  const scales = net.add(net.node("Elu", [net.linear(patches, "class_head.logit_scale")]), net.floats(1));
  net.output("classes", net.node("Mul", [net.unit(net.linear(patches, "class_head.dense0")), scales]));
  net.output("shifts", net.node("Mul", [net.linear(patches, "class_head.logit_shift"), scales]));

  const [count = 1] = weights.dimsOf("owlvit.vision_model.embeddings.position_embedding.weight");
  const side = Math.sqrt(count - 1);
  const anchors = range(side * side).flatMap((i) => [(i % side) + 1, Math.floor(i / side) + 1, 1, 1]);
  const bias = net.constant(
    Float32Array.from(anchors, (cells) => logit(cells / side)),
    [side * side, 4],
  );
  const offsets = net.perceptron(
    patches,
    range(3).map((i) => `box_head.dense${i}`),
    "gelu",
  );
  net.output("boxes", net.node("Sigmoid", [net.add(offsets, bias)]));
  return net;
}

export function owlvitText(weights: Safetensors, tower: Tower): Layers {
  return clipText(weights, tower, "owlvit.");
}

import { range } from "../core/collections.ts";
import { Layers } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";
import { SAM_EPSILON, SAM_FRAME, SAM_PATCH } from "./sam-encoder.ts";

/** What a point of a prompt is. Points with no box are followed by one of `padding`. */
export const POINT_KINDS = { outside: 0, inside: 1, topLeft: 2, bottomRight: 3, padding: 4 } as const;

const HEADS = 8;
const TRANSFORMER = "mask_decoder.transformer";

/** Fourier features of points, in pixels from the frame's corner. */
function placesOf(net: Layers, points: string): string {
  const centred = net.add(net.node("Mul", [points, net.floats(2 / SAM_FRAME / SAM_PATCH)]), net.floats(-1));
  const turns = net.node("MatMul", [centred, net.weight("shared_image_embedding.positional_embedding")]);
  const angles = net.node("Mul", [turns, net.floats(2 * Math.PI)]);
  return net.node("Concat", [net.node("Sin", [angles]), net.node("Cos", [angles])], { axis: 2 });
}

function promptTokens(net: Layers): string {
  const kinds = net.input("kinds", 2, "BigInt64Array");
  const names = [...range(4).map((kind) => `point_embed.${kind}`), "not_a_point_embed"];
  const table = net.node(
    "Concat",
    names.map((name) => net.weight(`prompt_encoder.${name}.weight`)),
    { axis: 0 },
  );
  const hasPlace = net.node("Gather", [net.constant(Float32Array.of(1, 1, 1, 1, 0), [5, 1]), kinds]);
  const places = net.node("Mul", [placesOf(net, net.input("points", 3)), hasPlace]);
  const learnt = ["iou_token", "mask_tokens"].map((name) =>
    net.node("Unsqueeze", [net.weight(`mask_decoder.${name}.weight`), net.integers(0)]),
  );
  return net.node("Concat", [...learnt, net.add(places, net.node("Gather", [table, kinds]))], { axis: 1 });
}

/**
 * It takes an `embedding` and one prompt, as `points` (1 x count x 2) and their `kinds`. It gives the logits of four
 * `masks`, with four cells along each of the embedding's, and the `qualities` that it expects of them. The first mask
 * answers a prompt that is clear; the others are the readings of one that is not.
 */
export function samDecoder(weights: Safetensors, cells: number): Layers {
  const net = new Layers(weights, SAM_EPSILON);
  const centres = range(cells * cells).flatMap((i) => [i % cells, Math.floor(i / cells)]);
  const grid = placesOf(
    net,
    net.constant(
      Float32Array.from(centres, (cell) => (cell + 0.5) * SAM_PATCH),
      [1, cells * cells, 2],
    ),
  );
  const prompt = promptTokens(net);
  const embedding = net.reshaped(net.input("embedding", 4), 1, cells * cells, -1);
  let [tokens, image] = [prompt, net.add(embedding, net.weight("prompt_encoder.no_mask_embed.weight"))];
  const looking = (name: string): string =>
    net.add(tokens, net.attention([net.add(tokens, prompt), net.add(image, grid), image], name, HEADS));

  for (const [index, block] of net.listed(`${TRANSFORMER}.layers`).entries()) {
    const placed = index === 0 ? tokens : net.add(tokens, prompt);
    const attended = net.attention([placed, placed, tokens], `${block}.self_attn`, HEADS);
    tokens = net.normalised(index === 0 ? attended : net.add(tokens, attended), `${block}.layer_norm1`);
    tokens = net.normalised(looking(`${block}.cross_attn_token_to_image`), `${block}.layer_norm2`);
    const mlp = net.perceptron(tokens, [`${block}.mlp.lin1`, `${block}.mlp.lin2`], "relu");
    tokens = net.normalised(net.add(tokens, mlp), `${block}.layer_norm3`);
    const told = net.attention(
      [net.add(image, grid), net.add(tokens, prompt), tokens],
      `${block}.cross_attn_image_to_token`,
      HEADS,
    );
    image = net.normalised(net.add(image, told), `${block}.layer_norm4`);
  }
  tokens = net.normalised(
    looking(`${TRANSFORMER}.final_attn_token_to_image`),
    `${TRANSFORMER}.layer_norm_final_attn`,
    1e-5,
  );

  const doubled = (cellwise: string, name: string): string =>
    net.convolved(net.permuted(cellwise, 0, 3, 1, 2), `mask_decoder.${name}`, { strides: [2, 2] }, "ConvTranspose");
  const coarse = net.permuted(doubled(net.reshaped(image, 1, cells, cells, -1), "upscale_conv1"), 0, 2, 3, 1);
  const fine = doubled(
    net.activated(net.normalised(coarse, "mask_decoder.upscale_layer_norm"), "gelu"),
    "upscale_conv2",
  );
  const head = (name: string, token: number): string =>
    net.perceptron(
      net.sliced(tokens, 1, token, token + 1),
      [`${name}.proj_in`, ...net.listed(`${name}.layers`), `${name}.proj_out`],
      "relu",
    );
  const filters = net.listed("mask_decoder.output_hypernetworks_mlps").map((name, index) => head(name, index + 1));
  const masks = net.node("MatMul", [
    net.node("Concat", filters, { axis: 1 }),
    net.reshaped(net.activated(fine, "gelu"), 0, 0, -1),
  ]);
  net.output("masks", net.reshaped(masks, -1, 4 * cells, 4 * cells));
  net.output("qualities", head("mask_decoder.iou_prediction_head", 0));
  return net;
}

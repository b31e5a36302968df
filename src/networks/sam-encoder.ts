import { range } from "../core/collections.ts";
import { Layers } from "./layers.ts";
import type { Safetensors } from "./safetensors.ts";

// Kirillov et al. (2023), from the weights of Hugging Face's `SamModel`.

export const SAM_EPSILON = 1e-6;
/** The side of the square of input pixels behind one cell of the embedding. */
export const SAM_PATCH = 16;
/** The cells along the frame that it was trained on. A smaller view is taken as that frame's top-left corner. */
export const SAM_FRAME = 64;

/** For each place of a query along an axis, its table's row for each place of a key: side x depth x side. */
function relativePlaces(net: Layers, name: string, side: number): string {
  const [rows = 1, depth = 0] = net.weights.dimsOf(name);
  const offsets = range(side * side).map((i) => Math.floor(i / side) - (i % side) + (rows - 1) / 2);
  const table = net.node("Gather", [net.weight(name), net.integers(...offsets)]);
  return net.permuted(net.reshaped(table, side, side, depth), 0, 2, 1);
}

/**
 * Attention within squares (count x side x side x width), biased by the offset between query and key. As a matrix that
 * bias would take 800 MB, so each query carries its bias for every row and column, and each key marks its own two.
 */
function attention(net: Layers, x: string, name: string, count: number, side: number): string {
  const [[, depth = 1], [width = 0]] = [
    net.weights.dimsOf(`${name}.rel_pos_h`),
    net.weights.dimsOf(`${name}.proj.weight`),
  ];
  const heads = width / depth;
  const all = net.reshaped(net.linear(x, `${name}.qkv`), count, side, side, 3 * heads, depth);
  const part = (index: number): string => net.sliced(all, 3, index * heads, (index + 1) * heads);
  const swapped = (y: string): string => net.permuted(y, 0, 2, 1, 3, 4);
  const biases = (queries: string, table: string): string => {
    const lines = net.reshaped(queries, count, side, side * heads, depth);
    const products = net.node("MatMul", [lines, relativePlaces(net, `${name}.${table}`, side)]);
    return net.reshaped(products, count, side, side, heads, side);
  };
  const queries = part(0);
  const scaled = net.node("Mul", [queries, net.floats(depth ** -0.5)]);
  const marks = new Float32Array(side * side * 2 * side);
  for (const i of range(side * side))
    for (const place of [Math.floor(i / side), side + (i % side)]) marks[i * 2 * side + place] = 1;
  const marked = net.node("Expand", [
    net.constant(marks, [side, side, 1, 2 * side]),
    net.integers(count, 1, 1, heads, 1),
  ]);
  const inputs = [
    [scaled, biases(queries, "rel_pos_h"), swapped(biases(swapped(queries), "rel_pos_w"))],
    [part(1), marked],
    [part(2)],
  ].map((parts) => net.reshaped(net.node("Concat", parts, { axis: 4 }), count, side * side, -1));
  return net.linear(net.attended(inputs, heads, { scale: { float: 1 } }), `${name}.proj`);
}

/** Most blocks attend within windows, for which the grid is padded; the others have a table as wide as the frame. */
function windowed(net: Layers, x: string, name: string, cells: number): string {
  const [rows = 1] = net.weights.dimsOf(`${name}.rel_pos_h`);
  const side = (rows + 1) / 2 === SAM_FRAME ? cells : (rows + 1) / 2;
  const across = Math.ceil(cells / side);
  const extra = across * side - cells;
  const padded = net.node("Pad", [x, net.integers(0, 0, 0, 0, 0, extra, extra, 0)]);
  const windows = net.permuted(net.reshaped(padded, across, side, across, side, -1), 0, 2, 1, 3, 4);
  const attended = attention(net, net.reshaped(windows, across ** 2, side, side, -1), name, across ** 2, side);
  const joined = net.permuted(net.reshaped(attended, across, across, side, side, -1), 0, 2, 1, 3, 4);
  return net.sliced(net.sliced(net.reshaped(joined, 1, across * side, across * side, -1), 1, 0, cells), 2, 0, cells);
}

/** It takes `pixels`, `cells` patches along each side, and gives `embedding`: 1 x cells x cells x 256. */
export function samEncoder(weights: Safetensors, cells: number): Layers {
  const net = new Layers(weights, SAM_EPSILON);
  const cellwise = (planes: string): string => net.permuted(planes, 0, 2, 3, 1);
  const places = net.sliced(net.sliced(net.weight("vision_encoder.pos_embed"), 1, 0, cells), 2, 0, cells);
  let x = net.add(cellwise(net.patches("vision_encoder.patch_embed.projection")), places);
  for (const block of net.listed("vision_encoder.layers")) {
    x = net.add(x, windowed(net, net.normalised(x, `${block}.layer_norm1`), `${block}.attn`, cells));
    const mlp = [`${block}.mlp.lin1`, `${block}.mlp.lin2`];
    x = net.add(x, net.perceptron(net.normalised(x, `${block}.layer_norm2`), mlp, "gelu"));
  }
  for (const [layer, pad] of [
    [1, 0],
    [2, 1],
  ] as const) {
    const planes = net.convolved(net.permuted(x, 0, 3, 1, 2), `vision_encoder.neck.conv${layer}`, {
      pads: [pad, pad, pad, pad],
    });
    x = net.normalised(cellwise(planes), `vision_encoder.neck.layer_norm${layer}`);
  }
  net.output("embedding", x);
  return net;
}

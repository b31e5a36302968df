import { range } from "../core/collections.ts";
import { Graph } from "./graph.ts";
import type { Safetensors } from "./safetensors.ts";

/** By their names in Hugging Face's configurations. */
export const ACTIVATIONS = {
  gelu: ["Gelu", {}],
  gelu_pytorch_tanh: ["Gelu", { approximate: "tanh" }],
  quick_gelu: ["com.microsoft:QuickGelu", { alpha: { float: 1.702 } }],
  relu: ["Relu", {}],
} as const;

export type Activation = keyof typeof ACTIVATIONS;

/** A stack of blocks in the layout that CLIP, SigLIP and OWL-ViT share. */
export interface Tower {
  readonly heads: number;
  readonly activation: Activation;
}

/** The layers that transformers are made of. Each takes its weights from under a name, as PyTorch saves them. */
export class Layers extends Graph {
  constructor(
    readonly weights: Safetensors,
    private readonly epsilon: number,
  ) {
    super();
  }

  weight(name: string): string {
    const { data, dims } = this.weights.get(name);
    return this.constant(data, dims);
  }

  add(...terms: readonly [string, ...string[]]): string {
    return terms.reduce((sum, term) => this.node("Add", [sum, term]));
  }

  /** A side of 0 stays as it is, and one of -1 takes what is left. */
  reshaped(x: string, ...dims: readonly number[]): string {
    return this.node("Reshape", [x, this.integers(...dims)]);
  }

  permuted(x: string, ...perm: readonly number[]): string {
    return this.node("Transpose", [x], { perm });
  }

  sliced(x: string, axis: number, from: number, to = 2 ** 31): string {
    return this.node("Slice", [x, this.integers(from), this.integers(to), this.integers(axis)]);
  }

  /** Scaled to a length of 1 along the last axis. */
  unit(x: string): string {
    return this.node("LpNormalization", [x]);
  }

  /** The names of the numbered layers in a list. */
  listed(name: string): string[] {
    const numbers = this.weights.names.flatMap((other) =>
      other.startsWith(`${name}.`) ? Number.parseInt(other.slice(name.length + 1), 10) : [],
    );
    if (numbers.length === 0) throw this.weights.unusable(`has no layers ${name}`);
    return range(Math.max(...numbers) + 1).map((index) => `${name}.${index}`);
  }

  private bias(name: string): string[] {
    return this.weights.has(`${name}.bias`) ? [this.weight(`${name}.bias`)] : [];
  }

  linear(x: string, name: string): string {
    // MatMul would need the weights transposed, which takes longer than all the rest of loading.
    const rows = this.node("Flatten", [x], { axis: -1 });
    const product = this.node("Gemm", [rows, this.weight(`${name}.weight`), ...this.bias(name)], { transB: 1 });
    const dims = this.node("Concat", [this.node("Shape", [x], { end: -1 }), this.integers(-1)], { axis: 0 });
    return this.node("Reshape", [product, dims]);
  }

  /** Linear layers, with the activation between each and the next. */
  perceptron(x: string, names: readonly string[], activation: Activation): string {
    return names.reduce((y, name, index) => this.linear(index > 0 ? this.activated(y, activation) : y, name), x);
  }

  activated(x: string, activation: Activation): string {
    const [operator, attributes] = ACTIVATIONS[activation];
    return this.node(operator, [x], attributes);
  }

  normalised(x: string, name: string, epsilon = this.epsilon): string {
    const inputs = [x, this.weight(`${name}.weight`), this.weight(`${name}.bias`)];
    return this.node("LayerNormalization", inputs, { epsilon: { float: epsilon } });
  }

  convolved(x: string, name: string, attributes: Record<string, number[]> = {}, operator = "Conv"): string {
    return this.node(operator, [x, this.weight(`${name}.weight`), ...this.bias(name)], attributes);
  }

  /** The input `pixels` (1 x 3 x height x width) as planes with one cell for each patch. */
  patches(name: string): string {
    const strides = this.weights.dimsOf(`${name}.weight`).slice(2);
    return this.convolved(this.input("pixels", 4), name, { strides });
  }

  /** Planes as a sequence of tokens, row by row. */
  tokens(planes: string): string {
    return this.permuted(this.reshaped(planes, 0, 0, -1), 0, 2, 1);
  }

  /** Of queries, keys and values that are already projected. */
  attended(inputs: readonly string[], heads: number, more: Record<string, number | { float: number }> = {}): string {
    return this.node("com.microsoft:MultiHeadAttention", inputs, { num_heads: heads, ...more });
  }

  attention(
    inputs: readonly [query: string, key: string, value: string],
    name: string,
    heads: number,
    causal = false,
  ): string {
    const projected = inputs.map((x, index) => this.linear(x, `${name}.${"qkv"[index]}_proj`));
    return this.linear(this.attended(projected, heads, { unidirectional: Number(causal) }), `${name}.out_proj`);
  }

  /** In a `causal` tower, a token sees only those before it. */
  tower(tokens: string, name: string, { heads, activation }: Tower, causal = false): string {
    return this.listed(`${name}.encoder.layers`).reduce((x, block) => {
      const input = this.normalised(x, `${block}.layer_norm1`);
      const y = this.add(x, this.attention([input, input, input], `${block}.self_attn`, heads, causal));
      const mlp = [`${block}.mlp.fc1`, `${block}.mlp.fc2`];
      return this.add(y, this.perceptron(this.normalised(y, `${block}.layer_norm2`), mlp, activation));
    }, tokens);
  }

  /** The state of the last token of the input `ids` (1 x length), after a text tower. */
  lastWord(name: string, tower: Tower, causal: boolean): string {
    const ids = this.input("ids", 2, "BigInt64Array");
    const words = this.node("Gather", [this.weight(`${name}.embeddings.token_embedding.weight`), ids]);
    const places = this.weight(`${name}.embeddings.position_embedding.weight`);
    const used = this.node("Slice", [places, this.integers(0), this.node("Shape", [ids], { start: 1 })]);
    const states = this.tower(this.add(words, used), name, tower, causal);
    return this.normalised(this.sliced(states, 1, -1), `${name}.final_layer_norm`);
  }
}

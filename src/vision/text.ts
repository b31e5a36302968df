import { range } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { quote, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";
import type { Tensor } from "../networks/graph.ts";
import type { Feeds } from "../networks/runtime.ts";
import type { Call } from "./call.ts";
import { type Model, modelName } from "./models.ts";
import { modelFault, modelFile } from "./network.ts";

const [START, END] = ["<|startoftext|>", "<|endoftext|>"];

export async function readCompanion(call: Call, model: Model, name: string): Promise<object> {
  const content = tryParseJson(readText(await modelFile(call, model, name)));
  if (content && typeof content === "object") return content;
  throw modelFault(model, `has a ${name} that is not JSON`);
}

/** OWL-ViT is published with only the two tables of CLIP's tokenizer. */
async function fromTables(call: Call, model: Model): Promise<object> {
  const vocab = (await readCompanion(call, model, "vocab.json")) as Record<string, number>;
  const [, ...merges] = readText(await modelFile(call, model, "merges.txt"))
    .trim()
    .split(/\r?\n/);
  const words = { Regex: String.raw`'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+` };
  return {
    added_tokens: [],
    normalizer: { type: "Sequence", normalizers: [{ type: "NFC" }, { type: "Lowercase" }] },
    pre_tokenizer: {
      type: "Sequence",
      pretokenizers: [
        { type: "Split", pattern: words, behavior: "Removed", invert: true },
        { type: "ByteLevel", add_prefix_space: false, use_regex: false },
      ],
    },
    post_processor: { type: "RobertaProcessing", cls: [START, vocab[START]], sep: [END, vocab[END]] },
    decoder: null,
    model: { type: "BPE", unk_token: END, end_of_word_suffix: "</w>", vocab, merges },
  };
}

/** Turns a phrase into at most `length` tokens. */
export async function openTokenizer(
  call: Call,
  model: Model,
  length: number,
  tables = false,
): Promise<(phrase: string) => number[]> {
  const definition = await (tables ? fromTables(call, model) : readCompanion(call, model, "tokenizer.json"));
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const tokenizer = new Tokenizer(definition, {});
  return (phrase) => {
    const { ids } = tokenizer.encode(phrase);
    if (ids.length > length) throw badArgument(`${quote(phrase)} is too long for ${model.name}.`, "Use fewer words.");
    return ids;
  };
}

/** The inputs by which CLIP and OWL take phrases in ONNX: one row of `length` tokens for each, padded with zeros. */
export async function phraseInputs(
  call: Call,
  model: Model,
  phrases: readonly string[],
  length: number,
): Promise<Feeds> {
  const rows = phrases.map(await openTokenizer(call, model, length));
  const tensor = (value: (id: number) => number): Tensor<BigInt64Array> => {
    const values = rows.flatMap((ids) => range(length).map((i) => (i < ids.length ? value(ids[i] as number) : 0)));
    return { data: BigInt64Array.from(values, BigInt), dims: [rows.length, length] };
  };
  call.findings.warn(
    `${modelName(model)} matches text to pictures; its accuracy on overhead imagery has not been measured.`,
  );
  return { input_ids: tensor((id) => id), attention_mask: tensor(() => 1) };
}

/** "BaseballField" and "storage_tanks" as the words that a text model knows. */
export function asWords(label: string): string {
  return label
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();
}

/** Each of the words in the place of each template's underscore. */
export function phrasesOf(words: readonly string[], templates: readonly string[]): string[] {
  return words.flatMap((word) => templates.map((template) => template.replace("_", () => word)));
}

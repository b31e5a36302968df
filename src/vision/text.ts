import { range } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { quote, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";
import type { Call } from "./call.ts";
import { type Model, modelName } from "./models.ts";
import { modelFault, modelFile, type Tensor } from "./network.ts";

/** The inputs by which CLIP and OWL take phrases: one row of `length` tokens for each, padded with zeros. */
export async function phraseInputs(
  call: Call,
  model: Model,
  phrases: readonly string[],
  length: number,
): Promise<Record<string, Tensor<BigInt64Array>>> {
  const definition = tryParseJson(readText(await modelFile(call, model, "tokenizer.json")));
  if (!definition) throw modelFault(model, "has a tokenizer.json that is not JSON");
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const tokenizer = new Tokenizer(definition, {});
  const rows = phrases.map((phrase): number[] => {
    const { ids } = tokenizer.encode(phrase);
    if (ids.length > length) throw badArgument(`${quote(phrase)} is too long for ${model.name}.`, "Use fewer words.");
    return ids;
  });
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

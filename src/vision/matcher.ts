import { lazy, range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Tensor } from "../networks/graph.ts";
import { loadRuntime } from "../networks/runtime.ts";
import { textImageConfig } from "../networks/text-image.ts";
import { type Call, paced } from "./call.ts";
import { remembered } from "./feature-cache.ts";
import { meanVector, unit, type Vector } from "./linear.ts";
import type { Model } from "./models.ts";
import { modelFault, Network } from "./network.ts";
import type { View } from "./picture.ts";
import { openTokenizer, readCompanion } from "./text.ts";

/** A network that puts pictures and phrases in one space. Each side is kept in the cache, apart from the other. */
export interface Matcher {
  readonly model: Model;
  /** Whether it has the output `patches`. */
  readonly namesPatches: boolean;
  /** The image half's outputs, by default its first. */
  see(view: View, outputs?: readonly string[]): Promise<Tensor[]>;
  /** One unit vector for each meaning, which is the mean of some ways to say it. */
  embed(meanings: readonly (readonly string[])[]): Promise<Vector[]>;
}

/** For the call's progress, a phrase is as much work as this many pixels. */
const PHRASE_COST = 128 ** 2;

export async function openMatcher(call: Call, model: Model): Promise<Matcher> {
  await loadRuntime();
  const { data: config, error } = textImageConfig.safeParse(await readCompanion(call, model, "config.json"));
  if (!config)
    throw modelFault(
      model,
      `is not a CLIP, SigLIP or OWL-ViT, by ${error.issues[0]?.path.join(".")} in its config.json`,
    );
  if (config.detects !== (model.task === "text-detector")) throw modelFault(model, `is not a ${model.task}`);
  const [eyes, reader] = [await Network.open(call, model, config.image), await Network.open(call, model, config.text)];
  const tokenizer = lazy(() => openTokenizer(call, model, config.length, config.detects));
  const read = async (phrase: string): Promise<Tensor[]> => {
    const tokens = (await tokenizer())(phrase);
    const ids =
      config.padding === undefined ? tokens : range(config.length).map((i) => tokens[i] ?? present(config.padding));
    return reader.run({ ids: { data: BigInt64Array.from(ids, BigInt), dims: [1, ids.length] } });
  };
  return {
    model,
    namesPatches: config.family === "siglip",
    see: (view, outputs) => eyes.recall({ pixels: eyes.pixelsOf(view) }, outputs),
    async embed(meanings) {
      const vectors = new Map<string, Vector>();
      for (const phrase of paced(call, meanings.flat(), PHRASE_COST))
        vectors.set(phrase, present((await remembered([reader.key, phrase], () => read(phrase)))[0]).data);
      return meanings.map((phrases) => unit(meanVector(phrases.map((phrase) => present(vectors.get(phrase))))));
    },
  };
}

import * as z from "zod";
import { clipImage, clipText } from "./clip.ts";
import type { Graph } from "./graph.ts";
import { ACTIVATIONS, type Activation, type Tower } from "./layers.ts";
import { owlvitImage, owlvitText } from "./owlvit.ts";
import type { Safetensors } from "./safetensors.ts";
import { siglipImage, siglipText } from "./siglip.ts";

type Builder = (weights: Safetensors, tower: Tower) => Graph;

interface Family {
  readonly image: Builder;
  readonly text: Builder;
  /** Whether it gives boxes, rather than one embedding of the view. */
  readonly detects: boolean;
  /** The token that fills a phrase to its full length, where one must. */
  readonly padding?: number;
  /** What a configuration means by leaving these out. */
  readonly usual: { readonly activation: Activation; readonly textHeads: number; readonly length: number };
}

/** The networks that match pictures to phrases, by the `model_type` of their `config.json`. */
const FAMILIES: Readonly<Record<"clip" | "siglip" | "owlvit", Family>> = {
  clip: {
    image: clipImage,
    text: clipText,
    detects: false,
    usual: { activation: "quick_gelu", textHeads: 8, length: 77 },
  },
  siglip: {
    image: siglipImage,
    text: siglipText,
    detects: false,
    padding: 1,
    usual: { activation: "gelu_pytorch_tanh", textHeads: 12, length: 64 },
  },
  owlvit: {
    image: owlvitImage,
    text: owlvitText,
    detects: true,
    usual: { activation: "quick_gelu", textHeads: 8, length: 16 },
  },
};

const USUAL_IMAGE_HEADS = 12;

const towerConfig = z
  .object({
    num_attention_heads: z.int().positive(),
    hidden_act: z.enum(Object.keys(ACTIVATIONS) as Activation[]),
    max_position_embeddings: z.int().positive(),
  })
  .partial()
  .default({});

/** Reads a `config.json` as the two halves of its network, and the tokens of its longest phrase. */
export const textImageConfig = z
  .object({ model_type: z.enum(["clip", "siglip", "owlvit"]), text_config: towerConfig, vision_config: towerConfig })
  .transform(({ model_type, text_config, vision_config }) => {
    const { image, text, detects, padding, usual } = FAMILIES[model_type];
    const half = (build: Builder, config: z.infer<typeof towerConfig>, heads: number) => {
      const tower = { heads: config.num_attention_heads ?? heads, activation: config.hidden_act ?? usual.activation };
      return {
        key: JSON.stringify([build === text ? "text" : "image", tower]),
        build: (weights: Safetensors) => build(weights, tower),
      };
    };
    return {
      image: half(image, vision_config, USUAL_IMAGE_HEADS),
      text: half(text, text_config, usual.textHeads),
      length: text_config.max_position_embeddings ?? usual.length,
      family: model_type,
      detects,
      padding,
    };
  });

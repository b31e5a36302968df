import { present } from "../core/errors.ts";
import type { Point, Size } from "../core/grid.ts";
import type { Tensor } from "../networks/graph.ts";
import { POINT_KINDS, samDecoder } from "../networks/sam-decoder.ts";
import { SAM_FRAME, SAM_PATCH, samEncoder } from "../networks/sam-encoder.ts";
import type { Call } from "./call.ts";
import type { Model } from "./models.ts";
import { modelFault, Network } from "./network.ts";
import type { View } from "./picture.ts";

/** In the pixels of the view. */
export type Prompt = readonly (readonly [kind: keyof typeof POINT_KINDS, ...Point])[];

/** One answer to a prompt: a grid of logits over the view, and the intersection over union that SAM expects of it. */
export interface Reading extends Size {
  readonly logits: Float32Array;
  readonly quality: number;
}

export interface Sam {
  encode(view: View): Promise<Tensor>;
  /** The reading of a clear prompt, then three of an ambiguous one. */
  read(embedding: Tensor, prompt: Prompt): Promise<Reading[]>;
}

export async function openSam(call: Call, model: Model): Promise<Sam> {
  const cells = model.size / SAM_PATCH;
  if (!Number.isInteger(cells) || cells > SAM_FRAME)
    throw modelFault(model, `needs a size that is a multiple of ${SAM_PATCH}, up to ${SAM_FRAME * SAM_PATCH}`);
  const encoder = await Network.open(call, model, {
    key: `encoder ${cells}`,
    build: (weights) => samEncoder(weights, cells),
  });
  const decoder = await Network.open(call, model, {
    key: `decoder ${cells}`,
    build: (weights) => samDecoder(weights, cells),
  });
  return {
    encode: async (view) => present((await encoder.recall({ pixels: encoder.pixelsOf(view) }))[0]),
    async read(embedding, prompt) {
      const all: Prompt = prompt.some(([kind]) => kind === "topLeft") ? prompt : [...prompt, ["padding", 0, 0]];
      const points = { data: Float32Array.from(all.flatMap(([, x, y]) => [x, y])), dims: [1, all.length, 2] };
      const kinds = { data: BigInt64Array.from(all, ([kind]) => BigInt(POINT_KINDS[kind])), dims: [1, all.length] };
      const [masks, qualities] = await decoder.run({ embedding, points, kinds }, ["masks", "qualities"]);
      const {
        data,
        dims: [, height = 0, width = 0],
      } = present(masks);
      return [...present(qualities).data].map((quality, i) => {
        return { width, height, quality, logits: data.subarray(i * width * height, (i + 1) * width * height) };
      });
    },
  };
}

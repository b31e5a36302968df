import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Size } from "../core/grid.ts";
import { dinov2, PATCH } from "../networks/dinov2.ts";
import type { Call } from "./call.ts";
import { addScaled, meanVector, unit, type Vector } from "./linear.ts";
import type { Model } from "./models.ts";
import { Network } from "./network.ts";
import { type View, validity } from "./picture.ts";

/** One vector for each patch of a view, row by row. */
export interface FeatureMap extends Size {
  readonly patches: readonly Vector[];
  /** Whether the middle of each patch is a valid pixel. */
  readonly valid: readonly boolean[];
}

export interface Encoder {
  (view: View): Promise<FeatureMap & { readonly summary: Vector }>;
  /** Names the network in the cache of features. */
  readonly key: string;
}

/** How far through the network features are taken. Later ones say more about what, and less about where. */
export const DEPTH = { grain: 0.25, texture: 0.5, parts: 0.75, scene: 1 } as const;

/** With several `depths`, a vector holds the features of each, end to end. */
export async function openEncoder(call: Call, model: Model, ...depths: number[]): Promise<Encoder> {
  const network = await Network.open(call, model, { key: String(depths), build: (weights) => dinov2(weights, depths) });
  const encode = async (view: View): ReturnType<Encoder> => {
    const { data, dims } = present((await network.recall({ pixels: network.pixelsOf(view) }))[0]);
    const [, count = 0, length = 0] = dims;
    const [summary, ...patches] = range(count).map((token) => data.subarray(token * length, (token + 1) * length));
    const [width, height, shares] = [view.width / PATCH, view.height / PATCH, validity(view)];
    const middle = (cell: number): number => cell * PATCH + PATCH / 2;
    const valid = patches.map(
      (_, i) => present(shares[middle(Math.floor(i / width)) * view.width + middle(i % width)]) > 0.5,
    );
    return { width, height, patches, valid, summary: present(summary) };
  };
  return Object.assign(encode, { key: network.key });
}

/** Unit vectors about a mean, by default their own: what all patches share tells none apart. */
export function centred(patches: readonly Vector[], mean = meanVector(patches)): Vector[] {
  return patches.map((patch) => unit(addScaled(patch.slice(), mean, -1)));
}

/** With a constant 1 at the end, so that a linear fit has an intercept. */
export function withIntercept(vector: Vector): Vector {
  const longer = new Float32Array(vector.length + 1).fill(1);
  longer.set(vector);
  return longer;
}

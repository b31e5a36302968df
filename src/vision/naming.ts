import { mean } from "d3-array";
import { entryOf, range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Size, Window } from "../core/grid.ts";
import { type Box, pointOf } from "./boxes.ts";
import type { Call } from "./call.ts";
import { type Kind, type Subject, wordsOf } from "./kinds.ts";
import { dot } from "./linear.ts";
import { readAt } from "./masks.ts";
import { openMatcher } from "./matcher.ts";
import { isSafetensors, type Model } from "./models.ts";
import { modelFault } from "./network.ts";
import { type Picture, square, type View } from "./picture.ts";
import { phrasesOf } from "./text.ts";
import { regionsOf } from "./tiles.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const PHRASES = ["an aerial photo of _", "_"];
/** A box is judged in a square at least this many times its length. */
const CONTEXT = 2.2;
const LEAST_SIDE = 128;
const SAMPLES = [-0.3, 0, 0.3];

/** For each kind, a plane of logits with a cell for each patch of a view. */
export interface Logits extends Size {
  readonly planes: readonly Float32Array[];
}

export type Namer = (view: View) => Promise<Logits>;

/** Says how well the name of each kind fits each patch. */
export async function openNamer(call: Call, model: Model, kinds: readonly Kind[]): Promise<Namer> {
  const matcher = isSafetensors(model) ? await openMatcher(call, model) : undefined;
  if (!matcher?.namesPatches)
    throw modelFault(model, "names only whole scenes: this takes the safetensors of a SigLIP");
  const names = await matcher.embed(kinds.map((kind) => phrasesOf(wordsOf(kind), PHRASES)));
  return async (view) => {
    const {
      data,
      dims: [, count = 0, length = 0],
    } = present((await matcher.see(view, ["patches"]))[0]);
    const planes = names.map((name) =>
      Float32Array.from(range(count), (patch) => dot(name, data.subarray(patch * length))),
    );
    return { ...square(Math.sqrt(count)), planes };
  };
}

/** By how many logits the subject's name fits what a box holds better than any rival's does. */
export type Judge = (box: Box) => Promise<number>;

export async function openJudge(call: Call, model: Model, picture: Picture, subject: Subject): Promise<Judge> {
  const name = await openNamer(call, model, [subject, ...subject.rivals]);
  const { grid } = picture;
  const grids = new Map<number, Window[]>();
  const seen = new Map<Window, Promise<Logits>>();
  return async (box) => {
    // The squares lie on a fixed grid for each size, so that neighbouring boxes share one.
    const doublings = Math.max(0, Math.ceil(Math.log2((CONTEXT * Math.max(box.width, box.height)) / LEAST_SIDE)));
    const side = Math.min(LEAST_SIDE * 2 ** doublings, Math.max(grid.width, grid.height));
    const offset = ({ x, y }: Window): number => Math.hypot(x + side / 2 - box.cx, y + side / 2 - box.cy);
    const region = entryOf(grids, side, () => regionsOf(grid, side)).reduce((a, b) => (offset(b) < offset(a) ? b : a));
    const logits = await entryOf(seen, region, async () => name(await picture.view(region, square(model.size))));
    const points = SAMPLES.flatMap((u) => SAMPLES.map((v) => pointOf(box, u, v)));
    const [own = 0, ...rivals] = logits.planes.map((plane) =>
      present(mean(points, ([x, y]) => readAt(plane, logits, region, x - 0.5, y - 0.5))),
    );
    return own - Math.max(...rivals);
  };
}

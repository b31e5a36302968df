import { range } from "../../core/collections.ts";
import { Random } from "../random.ts";
import type { LabelledExamples } from "./examples.ts";

/** Trees as lists of nodes. A node's children come after it. */
export interface Forest<Integers = Int32Array, Floats = Float64Array> {
  /** Where each tree starts. */
  readonly roots: Integers;
  /** The band that a node tests, or -1 for a leaf. */
  readonly tests: Integers;
  readonly limits: Floats;
  /** The child for values up to the limit; the other child follows it. For a leaf, its class. */
  readonly next: Integers;
}

export type ListedForest = Forest<number[], number[]>;

export interface Growing extends LabelledExamples {
  /** For each band in turn, the pixels by rising value. */
  readonly order: Int32Array;
  readonly seeds: readonly number[];
}

export function orderOf({ count, bands, values }: LabelledExamples): Int32Array {
  const order = new Int32Array(count * bands).map((_, at) => at % count);
  for (const band of range(bands)) {
    const own = values.subarray(band * count);
    order.subarray(band * count, (band + 1) * count).sort((a, b) => (own[a] as number) - (own[b] as number));
  }
  return order;
}

interface Split {
  /** Higher is purer: the Gini impurity of the two sides falls as this rises. */
  purity: number;
  band: number;
  /** Where the upper side starts, among the pixels in that band's order. */
  at: number;
}

/** Grows trees. A node's pixels are a range of every band's list, and stay sorted as it is split, so none is sorted again. */
class Grower {
  readonly forest: ListedForest = { roots: [], tests: [], limits: [], next: [] };
  private readonly lists: Int32Array[];
  private readonly weights: Int32Array;
  private readonly isUpper: Uint8Array;
  private readonly spare: Int32Array;
  private readonly whole: Float64Array;
  private readonly lower: Float64Array;

  constructor(private readonly examples: Growing) {
    const { count, bands, classes } = examples;
    this.lists = range(bands).map(() => new Int32Array(count));
    [this.weights, this.spare, this.isUpper] = [new Int32Array(count), new Int32Array(count), new Uint8Array(count)];
    [this.whole, this.lower] = [new Float64Array(classes), new Float64Array(classes)];
  }

  grow(random: Random): void {
    const { roots, tests, limits, next } = this.forest;
    const { values, count } = this.examples;
    const root = this.addNodes(1);
    roots.push(root);
    const open = [{ node: root, from: 0, to: this.bootstrap(random) }];
    for (let top = open.pop(); top; top = open.pop()) {
      const { node, from, to } = top;
      const split = this.countClasses(from, to) ? this.bestSplit(from, to, random) : undefined;
      if (!split) {
        next[node] = this.whole.indexOf(Math.max(...this.whole));
        continue;
      }
      const { band, at } = split;
      const list = this.lists[band] as Int32Array;
      const below = values[band * count + (list[at - 1] as number)] as number;
      const above = values[band * count + (list[at] as number)] as number;
      const middle = below / 2 + above / 2;
      const child = this.addNodes(2);
      [tests[node], limits[node], next[node]] = [band, middle < above ? middle : below, child];
      this.divide(list, from, at, to);
      open.push({ node: child + 1, from: at, to }, { node: child, from, to: at });
    }
  }

  private addNodes(count: number): number {
    const { tests, limits, next } = this.forest;
    for (let added = 0; added < count; added++) {
      tests.push(-1);
      limits.push(0);
      next.push(0);
    }
    return tests.length - count;
  }

  /** Draws with replacement, and gives the number of distinct pixels. */
  private bootstrap(random: Random): number {
    const { weights, examples } = this;
    const { count, order } = examples;
    weights.fill(0);
    for (let drawn = 0; drawn < count; drawn++) {
      const pixel = random.integer(0, count - 1);
      weights[pixel] = (weights[pixel] as number) + 1;
    }
    let kept = 0;
    for (const [band, list] of this.lists.entries()) {
      kept = 0;
      for (let at = band * count; at < (band + 1) * count; at++) {
        list[kept] = order[at] as number;
        kept += +((weights[order[at] as number] as number) > 0);
      }
    }
    return kept;
  }

  /** Whether a node holds several classes. */
  private countClasses(from: number, to: number): boolean {
    const { whole, weights } = this;
    const [list, { labels }] = [this.lists[0] as Int32Array, this.examples];
    whole.fill(0);
    let total = 0;
    for (let at = from; at < to; at++) {
      const pixel = list[at] as number;
      whole[labels[pixel] as number] = (whole[labels[pixel] as number] as number) + (weights[pixel] as number);
      total += weights[pixel] as number;
    }
    return !whole.includes(total);
  }

  private bestSplit(from: number, to: number, random: Random): Split | undefined {
    const untried = range(this.examples.bands);
    const best: Split = { purity: -1, band: -1, at: -1 };
    let wanted = Math.floor(Math.sqrt(untried.length));
    while (untried.length > 0 && (wanted-- > 0 || best.band < 0))
      this.scan(untried.splice(random.integer(0, untried.length - 1), 1)[0] as number, from, to, best);
    return best.band < 0 ? undefined : best;
  }

  private scan(band: number, from: number, to: number, best: Split): void {
    const { whole, lower, weights } = this;
    const { values, labels, count } = this.examples;
    const list = this.lists[band] as Int32Array;
    let [below, above, squaresBelow, squaresAbove] = [0, 0, 0, 0];
    for (const weight of whole) {
      above += weight;
      squaresAbove += weight * weight;
    }
    lower.fill(0);
    let value = values[band * count + (list[from] as number)] as number;
    for (let at = from + 1; at < to; at++) {
      const label = labels[list[at - 1] as number] as number;
      const weight = weights[list[at - 1] as number] as number;
      const moved = lower[label] as number;
      squaresBelow += weight * (2 * moved + weight);
      squaresAbove -= weight * (2 * ((whole[label] as number) - moved) - weight);
      lower[label] = moved + weight;
      below += weight;
      above -= weight;
      const before = value;
      value = values[band * count + (list[at] as number)] as number;
      if (value === before) continue;
      const purity = squaresBelow / below + squaresAbove / above;
      if (purity <= best.purity) continue;
      best.purity = purity;
      best.band = band;
      best.at = at;
    }
  }

  private divide(chosen: Int32Array, from: number, split: number, to: number): void {
    const { isUpper, spare } = this;
    for (let at = from; at < to; at++) isUpper[chosen[at] as number] = +(at >= split);
    for (const list of this.lists) {
      if (list === chosen) continue;
      let uppers = 0;
      for (let at = from; at < to; at++) {
        const pixel = list[at] as number;
        list[at - uppers] = pixel;
        spare[uppers] = pixel;
        uppers += isUpper[pixel] as number;
      }
      for (let at = 0; at < uppers; at++) list[split + at] = spare[at] as number;
    }
  }
}

/** Breiman's (2001) random forest: one tree for each seed. */
export function growForest(examples: Growing): ListedForest {
  const grower = new Grower(examples);
  for (const seed of examples.seeds) grower.grow(new Random(seed));
  return grower.forest;
}

export function joinForests(parts: readonly ListedForest[]): ListedForest {
  const starts = parts.map((_, at) => parts.slice(0, at).reduce((sum, { tests }) => sum + tests.length, 0));
  const joined = (list: (part: ListedForest, start: number) => number[]): number[] =>
    ([] as number[]).concat(...parts.map((part, at) => list(part, starts[at] as number)));
  return {
    roots: joined(({ roots }, start) => roots.map((root) => root + start)),
    tests: joined(({ tests }) => tests),
    limits: joined(({ limits }) => limits),
    next: joined(({ next, tests }, start) => next.map((child, node) => child + (tests[node] === -1 ? 0 : start))),
  };
}

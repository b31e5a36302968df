export const MOST_SEED = 2 ** 32 - 1;

function mixed(counter: number): number {
  let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** A pixel's own random number, from 0 up to 1. */
export function lotOf(seed: number, column: number, row: number): number {
  return mixed(mixed(mixed(seed + 0x9e3779b9) + row) ^ Math.imul(column, 0x2c1b3c6d)) / 2 ** 32;
}

/** A seed for each of some pieces of work, so that it does not matter who does which. */
export function seedsFrom(seed: number, count: number): number[] {
  const random = new Random(seed);
  return Array.from({ length: count }, () => random.integer(0, MOST_SEED));
}

/** A small seeded generator: a counter passed through an integer hash. The same seed gives the same scene anywhere. */
export class Random {
  private counter: number;

  constructor(seed: number) {
    this.counter = Math.imul(seed, 0x2c1b3c6d);
  }

  /** From `low` up to, but not including, `high`. */
  uniform(low = 0, high = 1): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return low + ((high - low) * mixed(this.counter)) / 2 ** 32;
  }

  /** From `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return Math.floor(this.uniform(low, high + 1));
  }

  normal(mean = 0, deviation = 1): number {
    return mean + deviation * Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }
}

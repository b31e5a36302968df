/** A small seeded generator: a counter passed through an integer hash. The same seed gives the same scene anywhere. */
export class Random {
  private counter: number;

  constructor(seed: number) {
    this.counter = Math.imul(seed, 0x2c1b3c6d);
  }

  /** From `low` up to, but not including, `high`. */
  uniform(low = 0, high = 1): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    let bits = Math.imul(this.counter ^ (this.counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return low + ((high - low) * ((bits ^ (bits >>> 16)) >>> 0)) / 2 ** 32;
  }

  /** From `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return Math.floor(this.uniform(low, high + 1));
  }

  normal(mean = 0, deviation = 1): number {
    return mean + deviation * Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }
}

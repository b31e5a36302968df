/** Pixels to learn from. */
export interface Examples {
  readonly count: number;
  readonly bands: number;
  /** All pixels of the first band, then those of the second, and so on. */
  readonly values: Float64Array;
}

export interface LabelledExamples extends Examples {
  readonly classes: number;
  /** Each pixel's class, counted from 0. */
  readonly labels: Int32Array;
}

/** Writes the class, counted from 0, of each listed pixel of some planes. */
export type Labeller = (planes: readonly Float64Array[], pixels: Int32Array, labels: Float64Array) => void;

/** The most pixels in one call to a labeller: few enough to stay in the processor's nearest cache. */
export const BATCH = 400;

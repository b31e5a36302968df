import { range } from "../../core/collections.ts";
import { dot, factorise, whiten } from "../cholesky.ts";
import type { LabelledExamples, Labeller } from "./examples.ts";

export interface Gaussian {
  readonly mean: readonly number[];
  /** Row by row, the lower triangle L of a covariance L Lᵀ. */
  readonly lower: readonly number[];
}

/** Of one class. Undefined where its covariance is singular. */
export function fitGaussian({ count, bands, values, labels }: LabelledExamples, label: number): Gaussian | undefined {
  const pixels = range(count).filter((pixel) => labels[pixel] === label);
  const columns = range(bands).map((band) => {
    const own = Float64Array.from(pixels, (pixel) => values[band * count + pixel] as number);
    // Taken from the first value, a band that never varies leaves exactly nothing.
    const [first = 0] = own;
    const offset = own.reduce((sum, value) => sum + (value - first), 0) / own.length;
    return { mean: first + offset, centred: own.map((value) => value - first - offset) };
  });
  const lower = new Float64Array(bands * bands);
  for (const [row, a] of columns.entries())
    for (const [column, b] of columns.slice(0, row + 1).entries())
      lower[row * bands + column] = dot(a.centred, 0, b.centred, 0, pixels.length) / pixels.length;
  return factorise(lower, bands) ? { mean: columns.map(({ mean }) => mean), lower: [...lower] } : undefined;
}

/** The likeliest class, with equal priors. */
export function gaussianLabeller(gaussians: readonly Gaussian[]): Labeller {
  const bands = gaussians[0]?.mean.length ?? 0;
  const fits = gaussians.map(({ mean, lower }) => ({
    mean: Float64Array.from(mean),
    lower: Float64Array.from(lower),
    logDeterminant: range(bands).reduce((sum, band) => sum + 2 * Math.log(lower[band * bands + band] as number), 0),
  }));
  const offset = new Float64Array(bands);
  return (planes, pixels, labels) => {
    for (const pixel of pixels) {
      let least = Number.POSITIVE_INFINITY;
      for (let label = 0; label < fits.length; label++) {
        const { mean, lower, logDeterminant } = fits[label] as (typeof fits)[number];
        for (let band = 0; band < bands; band++)
          offset[band] = ((planes[band] as Float64Array)[pixel] as number) - (mean[band] as number);
        whiten(lower, bands, offset);
        const cost = logDeterminant + dot(offset, 0, offset, 0, bands);
        if (cost < least) labels[pixel] = label;
        least = Math.min(least, cost);
      }
    }
  };
}

/**
 * The last bin of the lower class, by Otsu (1979), and the share of the variance that lies between the classes.
 * Where an empty gap makes several splits equal, it takes the middle one.
 */
export function otsuSplit(counts: ArrayLike<number>): { bin: number; separability: number } {
  const bins = Array.from(counts);
  const total = bins.reduce((a, b) => a + b, 0);
  const mean = bins.reduce((sum, count, bin) => sum + count * bin, 0) / total;
  const variance = bins.reduce((sum, count, bin) => sum + count * (bin - mean) ** 2, 0) / total;
  let [below, excess, best, first] = [0, 0, 0, 0];
  for (const [bin, count] of bins.entries()) {
    below += count;
    excess += count * (bin - mean);
    const between = below > 0 && below < total ? excess ** 2 / (below * (total - below)) : 0;
    if (between > best) [best, first] = [between, bin];
  }
  const next = bins.findIndex((count, bin) => bin > first && count > 0);
  return { bin: Math.floor((first + next - 1) / 2), separability: best / variance };
}

/**
 * Whether `split` lies in a valley or on a shoulder of the histogram; Otsu's method cuts a single peak too.
 * On a logarithmic scale a single peak bulges, so it lies above every chord.
 */
export function dipsAt(counts: ArrayLike<number>, split: number): boolean {
  const [bins, reach] = [Array.from(counts), counts.length >> 6];
  const smooth = bins.map((_, bin) => bins.slice(Math.max(0, bin - reach), bin + reach + 1).reduce((a, b) => a + b));
  const least = Math.max(...smooth) / 50;
  const rises = smooth.map((count, bin) =>
    count > least
      ? (Math.log(count / (smooth[split] as number)) - 0.1) / Math.abs(bin - split)
      : Number.NEGATIVE_INFINITY,
  );
  return Math.max(...rises.slice(0, split)) + Math.max(...rises.slice(split + 1)) > 0;
}

const BINS = 256;

/** The value that best splits values from 0 to 1 into two groups. */
export function otsuOfShares(groups: Iterable<Iterable<number>>): number {
  const counts = new Float64Array(BINS);
  for (const group of groups) {
    for (const value of group) {
      const bin = Math.min(BINS - 1, Math.max(0, Math.floor(value * BINS)));
      counts[bin] = (counts[bin] as number) + 1;
    }
  }
  const { bin, separability } = otsuSplit(counts);
  return separability > 0 ? (bin + 1) / BINS : 0;
}

import { basename } from "node:path";
import { badArgument } from "../../core/errors.ts";
import type { Dataset } from "../declare/params.ts";

/** A tool that takes a file for each band reads the first band of each, so one stack cannot stand for two. */
export function requireOwnFiles(datasets: readonly Dataset[]): void {
  const stacks = datasets.filter(({ bands, rules }) => bands.length > 1 && rules.bandNames);
  for (const first of stacks) {
    const other = stacks.find(
      ({ path, rules }) =>
        path === first.path && !rules.bandNames?.some((name) => first.rules.bandNames?.includes(name)),
    );
    if (other)
      throw badArgument(
        `${basename(first.path)} has ${first.bands.length} bands, and its first would be read for both ${first.param} and ${other.param}.`,
        'Use spectral_index, which takes band_numbers such as {"red": 3, "nir": 4}, or give a file for each band.',
      );
  }
}

import { present } from "../../core/errors.ts";
import type { Window } from "../../core/grid.ts";
import { pixelCount } from "../../core/grid.ts";
import { storedInput } from "../../engine/input.ts";
import type { Summary } from "../../stats/summary.ts";
import type { Reader } from "../reader.ts";
import type { SceneBand } from "./bands.ts";

/** One tile of most files. */
const SAMPLE_SIDE = 256;

/** A summary of a formula over a band's valid stored values other than 0, as `x`. No check sees this reading. */
export async function probe(
  { raster, index }: SceneBand,
  formula: string,
  { engine }: Reader,
  region?: Window,
): Promise<Summary> {
  const x = storedInput(raster, index, "all", [0]);
  return present((await engine.summarize({ inputs: { x }, formula, region }))[0]);
}

/** The same of a patch in the middle, where that `settles` the matter, and otherwise of the whole band. */
export async function sample(
  band: SceneBand,
  formula: string,
  reader: Reader,
  settles = (_: Summary): boolean => true,
): Promise<Summary> {
  const { grid } = band.raster;
  const start = (length: number): number => Math.floor(length / 2 / SAMPLE_SIDE) * SAMPLE_SIDE;
  const patch = { x: start(grid.width), y: start(grid.height), width: SAMPLE_SIDE, height: SAMPLE_SIDE };
  const found = await probe(band, formula, reader, patch);
  return (found.count > 0 && settles(found)) || found.total === pixelCount(grid) ? found : probe(band, formula, reader);
}

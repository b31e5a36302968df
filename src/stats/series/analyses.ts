import { Correlations, FIT_PARTS } from "../correlation.ts";
import { senInterval } from "../intervals.ts";
import type { Sample } from "../trend.ts";
import { type Analysis, eachSeries, MOST_COLUMNS } from "./analysis.ts";
import { breaks } from "./breaks.ts";
import { drought } from "./drought.ts";
import { phenology } from "./phenology.ts";
import { harmonic, savitzkyGolay, whittaker } from "./smoothing.ts";

/** The series is the first of each pair, and then the second of each. */
function correlation({ pairs }: { pairs: number }): Analysis {
  return (values, columns) => {
    const [fits, rows] = [new Correlations(columns), new Float64Array(FIT_PARTS.length * columns)];
    for (let at = 0; at < pairs * columns; at++)
      fits.add(at % columns, values[at] as number, values[pairs * columns + at] as number);
    for (let column = 0; column < columns; column++) {
      const fit = fits.fit(column);
      for (const [row, part] of FIT_PARTS.entries()) rows[row * columns + column] = fit[part];
    }
    return rows;
  };
}

/** The ends of the interval of Sen's slope. */
function slopeBounds({ years, fewest }: { years: readonly number[]; fewest: number }): Analysis {
  return eachSeries(years.length, 2, (series, results) => {
    const samples = years.map((year, at): Sample => [year, series[at] as number]).filter(([, y]) => Number.isFinite(y));
    if (samples.length < fewest) return;
    const { low, high } = senInterval(samples);
    results.set([low, high]);
  });
}

const ANALYSES = { whittaker, savitzkyGolay, harmonic, phenology, breaks, drought, correlation, slopeBounds };

type Analyses = typeof ANALYSES;

/** An analysis as plain data. */
export type AnalysisPlan = {
  [Name in keyof Analyses]: { readonly name: Name } & Parameters<Analyses[Name]>[0];
}[keyof Analyses];

export interface SeriesPlan {
  readonly analysis: AnalysisPlan;
  /** For each value of a series, the planes that it is the mean of. With none it is a gap. */
  readonly groups: readonly (readonly number[])[];
  readonly outputs: number;
}

function meanOfValid(planes: readonly Float64Array[], size: number): Float64Array {
  if (planes.length === 1) return planes[0] as Float64Array;
  return new Float64Array(size).map((_, at) => {
    let [sum, count] = [0, 0];
    for (const plane of planes) if (Number.isFinite(plane[at])) [sum, count] = [sum + (plane[at] as number), count + 1];
    return sum / count;
  });
}

/** Analyses the series at each position of some planes, and gives a plane for each result. The planes are used up. */
export function analysePlanes(
  planes: readonly Float64Array[],
  { analysis, groups, outputs }: SeriesPlan,
): Float64Array[] {
  const size = planes[0]?.length ?? 0;
  const dates = groups.map((group) =>
    meanOfValid(
      group.map((at) => planes[at] as Float64Array),
      size,
    ),
  );
  const results = Array.from({ length: outputs }, (_, at) => planes[at] ?? new Float64Array(size));
  const analyse = (ANALYSES[analysis.name] as (plan: AnalysisPlan) => Analysis)(analysis);
  const values = new Float64Array(dates.length * MOST_COLUMNS);
  for (let start = 0; start < size; start += MOST_COLUMNS) {
    const columns = Math.min(MOST_COLUMNS, size - start);
    for (const [row, plane] of dates.entries()) values.set(plane.subarray(start, start + columns), row * columns);
    const found = analyse(values, columns);
    for (const [row, plane] of results.entries()) plane.set(found.subarray(row * columns, (row + 1) * columns), start);
  }
  return results;
}

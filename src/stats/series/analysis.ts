/**
 * Works on many series at once. `values` has a row for each date and a column for each series, with NaN in the gaps.
 * What it returns has a row for each result, and is good until the next call.
 */
export type Analysis = (values: Float64Array, columns: number) => Float64Array;

/** The most series in one call. Not a power of two, at which the dates of a series would share a line of the cache. */
export const MOST_COLUMNS = 200;

/** An analysis of one series at a time. Its results start as NaN. */
export function eachSeries(
  dates: number,
  outputs: number,
  analyse: (series: Float64Array, results: Float64Array, column: number) => void,
): Analysis {
  const [series, results] = [new Float64Array(dates), new Float64Array(outputs)];
  const rows = new Float64Array(outputs * MOST_COLUMNS);
  return (values, columns) => {
    for (let column = 0; column < columns; column++) {
      for (let date = 0; date < dates; date++) series[date] = values[date * columns + column] as number;
      for (let at = 0; at < outputs; at++) results[at] = Number.NaN;
      analyse(series, results, column);
      for (let at = 0; at < outputs; at++) rows[at * columns + column] = results[at] as number;
    }
    return rows;
  };
}

/** Notes the positions of a series' valid values, and gives their number. */
export function findValid(series: Float64Array, positions: Int32Array): number {
  let count = 0;
  for (let at = 0; at < series.length; at++) if (Number.isFinite(series[at])) positions[count++] = at;
  return count;
}

import { type Analysis, eachSeries, findValid } from "./analysis.ts";
import { BREAK_METRICS, fewestForBreak, TREND_DAYS } from "./needs.ts";
import { centredYears, seasonalRegression } from "./regression.ts";

export interface Breaks {
  readonly days: readonly number[];
  /** What each date is reported as. */
  readonly labels: readonly number[];
  readonly harmonics: number;
}

/** Residuals under this share of the values' squares are those of storing them as float32. */
const ROUNDING = 1e-14;

/**
 * The one date from which a step and a new slope best mend a seasonal fit. With the fit's columns orthonormal, sums
 * over the later dates tell what any such pair would gain, so no fit is repeated.
 */
export function breaks({ days, labels, harmonics }: Breaks): Analysis {
  const regression = seasonalRegression(days, harmonics, true);
  const { terms, basis } = regression;
  const years = centredYears(days);
  const [positions, residuals] = [new Int32Array(days.length), new Float64Array(days.length)];
  const [ofStep, ofTime] = [new Float64Array(terms), new Float64Array(terms)];
  return eachSeries(days.length, BREAK_METRICS.length, (series, results) => {
    const n = findValid(series, positions);
    const [first, last] = [positions[0] as number, positions[n - 1] as number];
    if (n < fewestForBreak(harmonics) || (days[last] as number) - (days[first] as number) < TREND_DAYS) return;
    if (!regression.fit(series, positions, n)) return;
    let [unexplained, noise, varies] = [0, 0, false];
    for (let i = 0; i < n; i++) {
      const value = series[positions[i] as number] as number;
      residuals[i] = value - regression.fitted(positions[i] as number);
      unexplained += (residuals[i] as number) ** 2;
      noise += ROUNDING * value * value;
      varies ||= value !== series[first];
    }
    if (!varies) return;
    const margin = Math.max(3, Math.floor(0.15 * n));
    let [sumT, sumTT, sumR, sumTR, best, bestDate, bestStep] = [0, 0, 0, 0, 0, first, 0];
    ofStep.fill(0);
    ofTime.fill(0);
    for (let i = n - 1; i >= margin; i--) {
      const date = positions[i] as number;
      const t = years[date] as number;
      const later = n - i;
      sumT += t;
      sumTT += t * t;
      sumR += residuals[i] as number;
      sumTR += t * (residuals[i] as number);
      let steps = later;
      let both = sumT - later * t;
      let slopes = sumTT - 2 * t * sumT + later * t * t;
      for (let k = 0; k < terms; k++) {
        const step = (ofStep[k] as number) + (basis[date * terms + k] as number);
        ofStep[k] = step;
        ofTime[k] = (ofTime[k] as number) + t * (basis[date * terms + k] as number);
        const slope = (ofTime[k] as number) - t * step;
        steps -= step * step;
        both -= step * slope;
        slopes -= slope * slope;
      }
      const determinant = steps * slopes - both * both;
      if (later < margin || !(determinant > 1e-12)) continue;
      const pull = sumTR - t * sumR;
      const step = (slopes * sumR - both * pull) / determinant;
      const explained = step * sumR + (pull * (steps * pull - both * sumR)) / determinant;
      if (explained >= best) [best, bestDate, bestStep] = [explained, date, step];
    }
    const gain = n * Math.log(Math.max(unexplained, noise) / Math.max(unexplained - best, noise)) - 3 * Math.log(n);
    results[2] = gain;
    if (gain > 0) results.set([labels[bestDate] as number, bestStep]);
  });
}

// AssemblyScript: what Sen's slope and the Mann-Kendall test need of all pairs of a pixel's dates. Differences are
// taken in float64, so ties are exact. Slopes are float32, as the output is.
import { median, preparePacking, total } from "./median";

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}

let score: f64 = 0;
let spread: f64 = 0;

/** Writes the slope of each pair of `count` valid values, and returns the new end of the slopes. */
function addPairs(x: usize, y: usize, count: u32, perYear: f32, start: usize): usize {
  v128.store(y + count * 8, f64x2.splat(NaN));
  v128.store(y + count * 8, f64x2.splat(NaN), 16);
  const zero = f32x4.splat(0);
  let slopes = start;
  let signs = zero;
  for (let i: u32 = 0; i + 1 < count; i++) {
    const x0 = v128.load32_splat(x + i * 4);
    const y0 = v128.load64_splat(y + i * 8);
    let ties = zero;
    for (let j = i + 1, to = slopes; j < count; j += 4, to += 16) {
      const first = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(y + j * 8), y0));
      const change = i64x2.shuffle(first, f32x4.demote_f64x2_zero(f64x2.sub(v128.load(y + j * 8, 16), y0)), 0, 2);
      v128.store(to, f32x4.div(f32x4.mul(change, f32x4.splat(perYear)), f32x4.sub(v128.load(x + j * 4), x0)));
      signs = i32x4.add(signs, i32x4.sub(f32x4.lt(change, zero), f32x4.gt(change, zero)));
      ties = i32x4.sub(ties, f32x4.eq(change, zero));
    }
    slopes += (count - 1 - i) * 4;
    const equal = <f64>total(ties);
    // Over a group of t equal values, these terms add up to t(t − 1)(2t + 5).
    spread -= 6 * equal * (equal + 2);
  }
  score += total(signs);
  spread += <f64>count * (count - 1) * (2 * count + 5);
  return slopes;
}

/**
 * `plan` holds the number of dates (u32) of each season and then 0, and `times` each date (f32) in units of which
 * `perYear` make a year. `values` holds a plane of `pixels` (f64) for each date. For each pixel it writes three f64:
 * Sen's slope, Kendall's S, and 18 times its variance; the slope is NaN with fewer than `fewest` values in pairs.
 * `work` needs 12 bytes a date, 4 a pair, and 128 more.
 */
export function trends(
  plan: usize,
  times: usize,
  perYear: f32,
  dates: u32,
  values: usize,
  pixels: u32,
  fewest: u32,
  work: usize,
  results: usize,
): void {
  preparePacking();
  const y = work;
  const x = y + dates * 8 + 32;
  const slopes = (x + dates * 4 + 31) & ~15;
  for (let pixel: u32 = 0; pixel < pixels; pixel++) {
    score = spread = 0;
    let end = slopes;
    let used: u32 = 0;
    let date: u32 = 0;
    for (let season = plan; load<u32>(season) > 0; season += 4) {
      let count: u32 = 0;
      for (const last = date + load<u32>(season); date < last; date++) {
        const value = load<f64>(values + (date * pixels + pixel) * 8);
        store<f64>(y + count * 8, value);
        store<f32>(x + count * 4, load<f32>(times + date * 4));
        // Infinities are gaps too: their differences can be NaN, which has no place in an order.
        count += <u32>(abs(value) < Infinity);
      }
      if (count < 2) continue;
      end = addPairs(x, y, count, perYear, end);
      used += count;
    }
    store<f64>(results + pixel * 24, used < fewest ? NaN : median(slopes, <u32>(end - slopes) / 4));
    store<f64>(results + pixel * 24, score, 8);
    store<f64>(results + pixel * 24, spread, 16);
  }
}

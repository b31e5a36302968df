import { expect, test } from "vitest";
import { differenceInterval, senInterval, slopeInterval } from "../../src/stats/intervals.ts";
import { Random } from "../../src/stats/random.ts";

const RUNS = 1000;

/** Monthly values about a line, with first-order autoregressive errors of variance 1. */
function series(random, { length, correlation, missing }, from, level, slope) {
  let error = random.normal();
  return Array.from({ length }, (_, at) => {
    error = correlation * error + Math.sqrt(1 - correlation ** 2) * random.normal();
    return [from + at / 12, level + (slope * at) / 12 + error];
  }).filter(() => random.uniform() >= missing);
}

const ESTIMATES = {
  "a least-squares slope": (random, kind) => slopeInterval(series(random, kind, 0, 0, 2)),
  "Sen's slope": (random, kind) => senInterval(series(random, kind, 0, 0, 2)),
  "a difference of periods": (random, kind) =>
    differenceInterval(series(random, kind, 50, 2, 0), series(random, kind, 0, 0, 0)),
  "a difference of seasonal periods": (random, kind) => {
    const years = { ...kind, length: 12 * Math.ceil(kind.length / 12) };
    const period = (from, level) =>
      series(random, years, from, level, 0).map(([x, y]) => [x, y + 6 * Math.sin(2 * Math.PI * x)]);
    return differenceInterval(period(50, 2), period(0, 0));
  },
  "a difference of zones": (random, kind) => {
    const [weather, own] = [0, 2].map((level) => series(random, { ...kind, missing: 0 }, 0, level, 0));
    const seen = own.flatMap((_, at) => (random.uniform() >= kind.missing ? [at] : []));
    const zone = (extra) => seen.map((at) => [own[at][0], 5 * weather[at][1] + extra * own[at][1]]);
    return differenceInterval(zone(1), zone(0));
  },
};

const KINDS = [20, 40, 120].flatMap((length) =>
  [0, 0.3, 0.6, 0.8].map((correlation) => ({ length, correlation, missing: length === 40 ? 0.25 : 0 })),
);

test.each(Object.keys(ESTIMATES))("the interval of %s covers the truth 90 to 98% of the time", (name) => {
  const random = new Random(2014);
  const shares = KINDS.map((kind) => {
    const intervals = Array.from({ length: RUNS }, () => ESTIMATES[name](random, kind));
    return intervals.filter(({ low, high }) => low <= 2 && high >= 2).length / RUNS;
  });
  console.log(`${name}: ${shares.join(" ")}`);
  expect(KINDS.filter((_, at) => shares[at] < 0.9 || shares[at] > 0.98)).toEqual([]);
});

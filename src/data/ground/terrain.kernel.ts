import type { Point } from "../../core/grid.ts";
import { type Ground, measureAt } from "../../core/ground.ts";
import type { Block } from "../../engine/kernel.ts";

export interface Relief {
  readonly measure: "slope" | "aspect" | "hillshade";
  readonly ground: Ground;
  /** The directions of the CRS's two axes, in columns and rows. */
  readonly east: Point;
  readonly north: Point;
  /** Of the sun, in degrees. */
  readonly azimuth: number;
  readonly altitude: number;
}

const DEGREE = Math.PI / 180;

/** Of the rise in metres for each metre eastward and northward. */
function measurer({ measure, azimuth, altitude }: Relief): (east: number, north: number) => number {
  if (measure === "slope") return (east, north) => Math.atan(Math.sqrt(east * east + north * north)) / DEGREE;
  // Rounded first, since what is just short of 360 would be stored as 360.
  if (measure === "aspect")
    return (east, north) => (east || north ? Math.fround(Math.atan2(east, north) / DEGREE + 180) % 360 : Number.NaN);
  const [up, level] = [Math.sin(altitude * DEGREE), Math.cos(altitude * DEGREE)];
  const [sunEast, sunNorth] = [level * Math.sin(azimuth * DEGREE), level * Math.cos(azimuth * DEGREE)];
  return (east, north) =>
    Math.round(
      1 + 254 * Math.max(0, (up - east * sunEast - north * sunNorth) / Math.sqrt(1 + east * east + north * north)),
    );
}

type Metric = readonly [perEast: number, perNorth: number, lean: number];

/** On the ground, the axes need not be equally spaced or at right angles. */
function metricAt({ ground, east: [eu, ev], north: [nu, nv] }: Relief, column: number, row: number): Metric {
  const across = measureAt(ground, "across", column, row);
  const down = measureAt(ground, "down", column, row);
  const skew = measureAt(ground, "skew", column, row);
  const nn = across * nu * nu + 2 * skew * nu * nv + down * nv * nv;
  const ee = across * eu * eu + 2 * skew * eu * ev + down * ev * ev;
  const lean = (across * eu * nu + skew * (eu * nv + ev * nu) + down * ev * nv) / nn;
  return [1 / Math.sqrt(ee - lean * lean * nn), 1 / Math.sqrt(nn), lean];
}

/** Horn's gradient, on the ground. */
export default async function terrain(block: Block, relief: Relief): Promise<Float64Array[]> {
  const { x, y, width, height } = block.window;
  const [heights] = (await block.borrow(0)) as [Float64Array];
  const output = new Float64Array(width * height);
  const [[eu, ev], [nu, nv], measure] = [relief.east, relief.north, measurer(relief)];
  // The ground is itself interpolated between nodes, so a pixel's metric can be, over a fraction of their spacing.
  const step = Math.max(1, Math.min(32, Math.floor(1 / relief.ground.perPixel[0] / 4)));
  const stride = width + 2;
  const h = (at: number): number => heights[at] as number;
  const fillRun = (row: number, start: number, from: Metric, to: Metric): void => {
    for (let column = Math.max(0, start); column < Math.min(width, start + step); column++) {
      const at = (row + 1) * stride + column + 1;
      const up = at - stride;
      const down = at + stride;
      const perColumn = (h(up + 1) + 2 * h(at + 1) + h(down + 1) - (h(up - 1) + 2 * h(at - 1) + h(down - 1))) / 8;
      const perRow = (h(down - 1) + 2 * h(down) + h(down + 1) - (h(up - 1) + 2 * h(up) + h(up + 1))) / 8;
      const t = (column - start) / step;
      const northward = perColumn * nu + perRow * nv;
      const eastward = perColumn * eu + perRow * ev - (from[2] + t * (to[2] - from[2])) * northward;
      output[row * width + column] = Number.isNaN(h(at))
        ? Number.NaN
        : measure(eastward * (from[0] + t * (to[0] - from[0])), northward * (from[1] + t * (to[1] - from[1])));
    }
  };
  for (let row = 0; row < height; row++) {
    for (let start = -(x % step), from = metricAt(relief, x + start, y + row); start < width; start += step) {
      const to = metricAt(relief, x + start + step, y + row);
      fillRun(row, start, from, step === 1 ? from : to);
      from = to;
    }
  }
  return [output];
}

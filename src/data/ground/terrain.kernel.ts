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

/** Horn's gradient, on the ground. */
export default async function terrain(block: Block, relief: Relief): Promise<Float64Array[]> {
  const { x, y, width, height } = block.window;
  const [heights] = (await block.read(0)) as [Float64Array];
  const [stride, output] = [width + 2, new Float64Array(width * height)];
  const [{ ground }, [eu, ev], [nu, nv], measure] = [relief, relief.east, relief.north, measurer(relief)];
  const side = (middle: number, step: number): number =>
    (heights[middle - step] as number) + 2 * (heights[middle] as number) + (heights[middle + step] as number);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const at = (row + 1) * stride + column + 1;
      const perColumn = (side(at + 1, stride) - side(at - 1, stride)) / 8;
      const perRow = (side(at + stride, 1) - side(at - stride, 1)) / 8;
      // On the ground, the axes need not be equally spaced or at right angles.
      const across = measureAt(ground, "across", x + column, y + row);
      const down = measureAt(ground, "down", x + column, y + row);
      const skew = measureAt(ground, "skew", x + column, y + row);
      const nn = across * nu * nu + 2 * skew * nu * nv + down * nv * nv;
      const ee = across * eu * eu + 2 * skew * eu * ev + down * ev * ev;
      const lean = (across * eu * nu + skew * (eu * nv + ev * nu) + down * ev * nv) / nn;
      const northward = perColumn * nu + perRow * nv;
      const eastward = perColumn * eu + perRow * ev - lean * northward;
      output[row * width + column] = Number.isNaN(heights[at])
        ? Number.NaN
        : measure(eastward / Math.sqrt(ee - lean * lean * nn), northward / Math.sqrt(nn));
    }
  }
  return [output];
}

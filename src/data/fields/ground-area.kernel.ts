import { type Ground, measureAt } from "../../core/ground.ts";
import type { Block } from "../../engine/kernel.ts";

/** Each pixel's area in km². */
export default async function groundArea({ window }: Block, ground: Ground): Promise<Float64Array[]> {
  const { x, y, width, height } = window;
  const plane = new Float64Array(width * height);
  for (let row = 0; row < height; row++) {
    const start = row * width;
    if (ground.byLatitude) plane.fill(measureAt(ground, "area", x, y + row) / 1e6, start, start + width);
    else
      for (let column = 0; column < width; column++)
        plane[start + column] = measureAt(ground, "area", x + column, y + row) / 1e6;
  }
  return [plane];
}

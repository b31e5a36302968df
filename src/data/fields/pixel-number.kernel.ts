import type { Block } from "../../engine/kernel.ts";

/** Each pixel's number, from 0 in reading order. */
export default async function pixelNumber({ grid, window }: Block): Promise<Float64Array[]> {
  const { x, y, width, height } = window;
  const plane = new Float64Array(width * height);
  for (let row = 0; row < height; row++)
    for (let column = 0; column < width; column++) plane[row * width + column] = (y + row) * grid.width + x + column;
  return [plane];
}

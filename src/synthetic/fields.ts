import type { Size } from "../core/grid.ts";
import type { Random } from "../stats/random.ts";

const OCTAVES = 3;

/** A field that runs from 0 to 1, row by row, with features about `scale` pixels across and finer ones on them. */
export function smoothField(random: Random, { width, height }: Size, scale: number): Float64Array {
  const field = new Float64Array(width * height);
  const ease = (position: number): number => (position % 1) ** 2 * (3 - 2 * (position % 1));
  for (let octave = 0; octave < OCTAVES; octave++) {
    const cell = scale / 2 ** octave;
    const across = Math.ceil(width / cell) + 2;
    const knots = Float64Array.from({ length: across * (Math.ceil(height / cell) + 2) }, () => random.uniform());
    for (let pixel = 0; pixel < field.length; pixel++) {
      const [x, y] = [(pixel % width) / cell, Math.floor(pixel / width) / cell];
      const corner = Math.floor(y) * across + Math.floor(x);
      const along = (at: number): number => (knots[at] as number) * (1 - ease(x)) + (knots[at + 1] as number) * ease(x);
      const value = along(corner) * (1 - ease(y)) + along(corner + across) * ease(y);
      field[pixel] = (field[pixel] as number) + value / 2 ** octave;
    }
  }
  const [low, high] = [field.reduce((a, b) => Math.min(a, b)), field.reduce((a, b) => Math.max(a, b))];
  return field.map((value) => (value - low) / (high - low || 1));
}

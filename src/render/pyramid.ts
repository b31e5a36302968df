import { forEachInOrder, mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { corners, coveringWindow, type Point, type Size, type Window, wholeWindow } from "../core/grid.ts";
import type { Field } from "../data/fields/field.ts";
import { jobOf } from "../data/fields/jobs.ts";
import type { Engine } from "../engine/engine.ts";
import { POLICIES } from "../engine/policy.ts";
import { prepareJob } from "../engine/prepare.ts";
import { planWindows } from "../engine/windows.ts";
import { blockBytes } from "../raster/types.ts";
import { overviewOf } from "./overviews.ts";
import type { Sampled } from "./sample.kernel.ts";

export const TILE_SIDE = 256;
/** The longest side of a reduced copy. */
const REDUCED_SIDE = 2048;
const CACHE_BYTES = 256 << 20;

/** Calibrated values, row by row, with NaN where a pixel is invalid. */
export interface Image extends Size {
  readonly planes: readonly Float32Array[];
}

/** Fields of one grid. Their key changes whenever their values may have. */
export interface Keyed {
  readonly key: string;
  readonly fields: readonly Field[];
  /** No value is read off its colours, so far views may come from the files' overviews. */
  readonly isPicture?: boolean;
  /** Its reduced copy serves only as a sample, so most of a large raster may be left out of it. */
  readonly isSample?: boolean;
}

const gridOf = (fields: readonly Field[]): Size => present(fields[0]).grid;

function blank(size: Size, bands: readonly Field[]): Image {
  return { ...size, planes: bands.map(() => new Float32Array(size.width * size.height).fill(Number.NaN)) };
}

function paste(image: Image, [left, top]: Point, { cells, planes }: Sampled): void {
  for (const [band, plane] of planes.entries()) {
    for (let row = 0; row < cells.height; row++) {
      const line = plane.subarray(row * cells.width, (row + 1) * cells.width);
      present(image.planes[band]).set(line, (cells.y - top + row) * image.width + cells.x - left);
    }
  }
}

function reducedStep({ width, height }: Size): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / REDUCED_SIDE)));
}

/**
 * Any fields at any scale. Close views read only the blocks under them. Far views come from a reduced copy, which
 * costs one pass over the file and is then kept. Large files are decoded on the engine's workers.
 */
export class Pyramids {
  /** In order of last use. */
  private readonly copies = new Map<string, { readonly bytes: number; readonly image: Promise<Image> }>();

  constructor(private readonly engine: Engine) {}

  reduced({ key, fields, isPicture, isSample }: Keyed): Promise<Image> {
    const grid = gridOf(fields);
    const step = reducedStep(grid);
    const size = { width: Math.ceil(grid.width / step), height: Math.ceil(grid.height / step) };
    const make = async (): Promise<Image> => {
      const image = blank(size, fields);
      const found = isPicture && step > 1 ? await mapInOrder(fields, 1, (field) => overviewOf(field, step)) : [];
      const overviews = found.filter((field) => field !== undefined);
      const take = (part: Sampled): void => paste(image, [0, 0], part);
      if (overviews.length === fields.length) await this.sample(overviews, wholeWindow(size), 1, take);
      else await this.sample(fields, wholeWindow(grid), step, take, isSample ? step : 1);
      return image;
    };
    const entry = this.copies.get(key) ?? { bytes: 4 * fields.length * size.width * size.height, image: make() };
    entry.image.catch(() => this.copies.delete(key));
    this.copies.delete(key);
    this.copies.set(key, entry);
    let held = 0;
    for (const [other, { bytes }] of [...this.copies].reverse()) {
      held += bytes;
      if (held > CACHE_BYTES) this.copies.delete(other);
    }
    return entry.image;
  }

  /** A tile of `level` covers `TILE_SIDE * 2 ** level` pixels each way. What lies beyond the raster is NaN. */
  async tile(subject: Keyed, level: number, [x, y]: Point): Promise<Image> {
    const { fields } = subject;
    const [step, tile] = [2 ** level, blank({ width: TILE_SIDE, height: TILE_SIDE }, fields)];
    const [left, top, side] = [x * TILE_SIDE, y * TILE_SIDE, TILE_SIDE * step];
    const stride = step / reducedStep(gridOf(fields));
    if (stride < 1) {
      const window = coveringWindow(corners({ x: x * side, y: y * side, width: side, height: side }), gridOf(fields));
      await this.sample(fields, window, step, (part) => paste(tile, [left, top], part));
      return tile;
    }
    const { width, height, planes } = await this.reduced(subject);
    const middle = (cell: number, length: number): number => Math.min(cell * stride + (stride >> 1), length - 1);
    for (const [band, plane] of planes.entries()) {
      const target = present(tile.planes[band]);
      for (let row = 0; row < TILE_SIDE && (top + row) * stride < height; row++) {
        const start = middle(top + row, height) * width;
        for (let column = 0; column < TILE_SIDE && (left + column) * stride < width; column++)
          target[row * TILE_SIDE + column] = plane[start + middle(left + column, width)] as number;
      }
    }
    return tile;
  }

  /** The calibrated values of one pixel, in full precision. */
  async pixel(fields: readonly Field[], [x, y]: Point): Promise<number[]> {
    let values: number[] = [];
    await this.sample(fields, { x, y, width: 1, height: 1 }, 1, ({ planes }) => {
      values = planes.map((plane) => plane[0] as number);
    });
    return values;
  }

  private async sample(
    fields: readonly Field[],
    within: Window,
    step: number,
    take: (part: Sampled) => void,
    everyNth = 1,
  ): Promise<void> {
    if (within.width === 0 || within.height === 0) return;
    const layer = jobOf(fields);
    const { work, needs } = await prepareJob(
      { kernel: { name: "sample" }, params: step, layers: [layer], on: layer.on },
      POLICIES.standard,
    );
    const {
      grid: { width, height },
      node,
    } = present(fields[0]);
    const grid = { width, height };
    const block = node.kind === "stored" ? blockBytes(node.input.raster.layout) : 0;
    const executor = this.engine.executorFor(Math.max(width * height, block));
    await forEachInOrder(
      planWindows(within, needs).windows.filter((_, at) => at % everyNth === 0),
      executor.capacity,
      (part) => {
        const window = { ...part, x: within.x + part.x, y: within.y + part.y };
        return executor.run({ grid, window, work, goal: { kind: "gather" } });
      },
      ({ result }) => take(result as Sampled),
    );
  }
}

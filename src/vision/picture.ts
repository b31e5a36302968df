import { range } from "../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import type { Grid, Size, Window } from "../core/grid.ts";
import { type Input, storedInput } from "../engine/input.ts";
import type { Raster } from "../raster/types.ts";
import { fillsOf, meaningOf } from "../sensors/meaning.ts";
import type { Call } from "./call.ts";
import { colourBands, findStretches, readColours, refusePalette, type Stretch } from "./colours.ts";

/** Part of a picture, as a network sees it. */
export interface View extends Size {
  /** Red, green and blue from 0 to 1, then the share of each pixel that is valid: four planes, row by row. */
  readonly planes: Float32Array;
}

type Tap = readonly [source: number, weight: number];

const STRIP_PIXELS = 1 << 21;
const GREY = 0.5;

function reflected(index: number, length: number): number {
  const folded = ((index % (2 * length)) + 2 * length) % (2 * length);
  return folded < length ? folded : 2 * length - 1 - folded;
}

/** For each of `count` cells along an axis, the pixels that it blends. The filter widens as the picture shrinks. */
function tapsAlong(start: number, extent: number, count: number, length: number): Tap[][] {
  const step = extent / count;
  const reach = Math.max(1, step);
  return range(count).map((cell) => {
    const centre = start + (cell + 0.5) * step - 0.5;
    const taps: Tap[] = [];
    for (let at = Math.floor(centre - reach) + 1; at < centre + reach; at++)
      taps.push([reflected(at, length), 1 - Math.abs(at - centre) / reach]);
    const total = taps.reduce((sum, [, weight]) => sum + weight, 0);
    return taps.map(([source, weight]) => [source, weight / total]);
  });
}

function spanOf(taps: readonly Tap[]): [first: number, length: number] {
  const first = taps.reduce((least, [source]) => Math.min(least, source), Number.POSITIVE_INFINITY);
  return [first, taps.reduce((most, [source]) => Math.max(most, source), 0) + 1 - first];
}

/** A raster of any size and type as red, green and blue. Only the part being looked at is in memory. */
export class Picture {
  private constructor(
    readonly raster: Raster,
    private readonly inputs: readonly Input[],
    private readonly stretches: readonly Stretch[],
  ) {}

  /** `bands` are counted from 1: one for grey, or red, green and blue. */
  static async open(call: Call, raster: Raster, bands?: readonly number[]): Promise<Picture> {
    if (bands && bands.length !== 1 && bands.length !== 3)
      throw badArgument(`${bands.length} bands cannot be shown to a model.`, "Give one, or red, green and blue.");
    await refusePalette(raster);
    const inputs = (bands?.map((band) => band - 1) ?? colourBands(call, raster)).map((band) => {
      return storedInput(raster, band, "all", fillsOf(meaningOf(raster, band)));
    });
    const { type, bits } = raster.layout;
    if (type === "uint8") return new Picture(raster, inputs, Array(inputs.length).fill([0, 2 ** bits - 1]));
    const stretches = await findStretches(call, raster, inputs);
    call.findings.note("stretched between the 2nd and 98th percentiles for the model.", raster.path);
    return new Picture(raster, inputs, stretches);
  }

  get grid(): Grid {
    return this.raster.grid;
  }

  get isGrey(): boolean {
    return this.inputs.length === 1;
  }

  /** Changes with anything that its views depend on. */
  get key(): string {
    const parts = [this.inputs.map(({ reading }) => reading), this.stretches];
    // The places of blocks are many, and the stamp of their file stands for them.
    return JSON.stringify(parts, (_, value) => (ArrayBuffer.isView(value) ? undefined : value));
  }

  /** The four planes of a window of whole pixels. */
  async read(window: Window): Promise<Float32Array> {
    const { channels, valid } = await readColours(this.raster, this.inputs, window);
    const area = valid.length;
    const planes = new Float32Array(4 * area);
    for (const [channel, values] of channels.entries()) {
      const [low, high] = present(this.stretches[channel]);
      for (let i = 0; i < area; i++)
        planes[channel * area + i] = valid[i]
          ? Math.min(1, Math.max(0, ((values[i] as number) - low) / (high - low))) || 0
          : GREY;
    }
    if (channels.length === 1) planes.copyWithin(area, 0, area).copyWithin(2 * area, 0, area);
    planes.set(valid, 3 * area);
    return planes;
  }

  /** Resamples a region, which may be fractional. Beyond its edges the picture is mirrored, or else `padded` with grey. */
  async view(region: Window, { width, height }: Size, padded = false): Promise<View> {
    const columns = tapsAlong(region.x, region.width, width, this.grid.width);
    const rows = tapsAlong(region.y, region.height, height, this.grid.height);
    const [[x, across], [top, down]] = [spanOf(columns.flat()), spanOf(rows.flat())];
    const users = range(down).map((): Tap[] => []);
    for (const [row, taps] of rows.entries()) for (const [y, weight] of taps) users[y - top]?.push([row, weight]);
    const sources = Int32Array.from(columns.flat(), ([source]) => source - x);
    const weights = Float32Array.from(columns.flat(), ([, weight]) => weight);
    const counts = Int32Array.from(columns, (taps) => taps.length);

    const planes = new Float32Array(4 * width * height);
    const line = new Float32Array(width);
    const stripRows = Math.ceil(STRIP_PIXELS / across);
    for (let y = 0; y < down; y += stripRows) {
      const count = Math.min(stripRows, down - y);
      const strip = await this.read({ x, y: top + y, width: across, height: count });
      for (let source = 0; source < 4 * count; source++) {
        for (let cell = 0, tap = 0; cell < width; cell++) {
          let sum = 0;
          for (const end = tap + (counts[cell] as number); tap < end; tap++)
            sum += (weights[tap] as number) * (strip[source * across + (sources[tap] as number)] as number);
          line[cell] = sum;
        }
        for (const [row, weight] of present(users[y + (source % count)])) {
          const at = (Math.floor(source / count) * height + row) * width;
          for (let cell = 0; cell < width; cell++)
            planes[at + cell] = (planes[at + cell] as number) + weight * (line[cell] as number);
        }
      }
    }
    const view = { width, height, planes };
    const reach = Math.max(
      -region.x,
      -region.y,
      region.x + region.width - this.grid.width,
      region.y + region.height - this.grid.height,
    );
    if (padded && reach > 0) this.pad(view, region);
    return view;
  }

  private pad({ width, height, planes }: View, region: Window): void {
    for (let i = 0; i < width * height; i++) {
      const x = region.x + (((i % width) + 0.5) * region.width) / width;
      const y = region.y + ((Math.floor(i / width) + 0.5) * region.height) / height;
      if (x >= 0 && y >= 0 && x < this.grid.width && y < this.grid.height) continue;
      for (let plane = 0; plane < 4; plane++) planes[plane * width * height + i] = plane < 3 ? GREY : 0;
    }
  }

  /** A network gives an answer for anything, so an empty picture must be refused. */
  noData(): EarthAgentError {
    return new EarthAgentError(
      "no_data",
      `${this.raster.path} has no valid pixel to look at.`,
      "Check its nodata value.",
    );
  }
}

export function validity({ width, height, planes }: View): Float32Array {
  return planes.subarray(3 * width * height);
}

export function isBlank(view: View): boolean {
  return validity(view).every((share) => share === 0);
}

export function square(side: number): Size {
  return { width: side, height: side };
}

export function squareAround(x: number, y: number, side: number): Window {
  return { x: x - side / 2, y: y - side / 2, ...square(side) };
}

/** The value at a point of a grid of cells, whose centres are at the halves. It is constant beyond the outer ones. */
export function bilinear(values: ArrayLike<number>, { width, height }: Size, x: number, y: number, offset = 0): number {
  const u = Math.min(width - 1, Math.max(0, x - 0.5));
  const v = Math.min(height - 1, Math.max(0, y - 0.5));
  const a = u - Math.floor(u);
  const b = v - Math.floor(v);
  const at = offset + Math.floor(v) * width + Math.floor(u);
  const right = a > 0 ? 1 : 0;
  const below = b > 0 ? at + width : at;
  const upper = (values[at] as number) * (1 - a) + (values[at + right] as number) * a;
  return upper * (1 - b) + ((values[below] as number) * (1 - a) + (values[below + right] as number) * a) * b;
}

/** The middle `side` pixels of a square view, mirrored left to right if asked and then turned clockwise. */
export function turned(view: View, side: number, angle: number, mirrored = false): View {
  const planes = new Float32Array(4 * side * side);
  const [cos, sin, flip] = [Math.cos(angle), Math.sin(angle), mirrored ? -1 : 1];
  for (let i = 0; i < side * side; i++) {
    const dx = (i % side) + 0.5 - side / 2;
    const dy = Math.floor(i / side) + 0.5 - side / 2;
    const x = view.width / 2 + flip * (dx * cos + dy * sin);
    const y = view.height / 2 - dx * sin + dy * cos;
    for (let plane = 0; plane < 4; plane++)
      planes[plane * side * side + i] = bilinear(view.planes, view, x, y, plane * view.width * view.height);
  }
  return { ...square(side), planes };
}

import { DAY_MS } from "../../core/calendar.ts";
import { range } from "../../core/collections.ts";
import type { Grid } from "../../core/grid.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { byCodePoint } from "../../core/text.ts";
import { SAMPLE_ARRAYS, type Samples, type SampleType } from "../../raster/types.ts";
import type { Random } from "../../stats/random.ts";
import { smoothField } from "../../synthetic/fields.ts";
import { DATA_ROOT, OUT_ROOT } from "../questions.ts";

export const GRID: Grid = {
  width: 32,
  height: 32,
  geotransform: [500_000, 30, 0, 5_000_000, 0, -30],
  crs: { epsg: 32633 },
};

const MISSED_DATES = 0.12;

/** A physical quantity, pixel by pixel. NaN is a pixel that the sensor did not see. */
export type Field = readonly number[];

/** How a product stores a quantity: stored = (value - offset) / scale. */
export interface Encoding {
  readonly type: SampleType;
  readonly fill: number | null;
  readonly scale?: number;
  readonly offset?: number;
}

export const FLOAT: Encoding = { type: "float32", fill: -9999 };

export interface ReferenceStep {
  readonly name: string;
  readonly input: JsonObject;
  /** From the scene, not from the tool. */
  readonly output: Json;
}

/** One question in the making: its simulated files, and the calls that answer it. */
export class Scene {
  readonly files = new Map<string, { readonly samples: Samples; readonly encoding: Encoding }>();
  readonly data: string;
  private readonly steps: ReferenceStep[] = [];

  constructor(
    readonly folder: string,
    readonly random: Random,
  ) {
    this.data = `${DATA_ROOT}/${folder}`;
  }

  field(low: number, high: number): Field {
    return Array.from(smoothField(this.random, GRID, 14), (value) => low + (high - low) * value);
  }

  /** Which pixels are hidden, in a few patches. Some always are, and most are not. */
  clouds(): boolean[] {
    const level = this.random.uniform(0.6, 0.9);
    return this.field(0, 1).map((thickness) => thickness > level);
  }

  /** Passes at a fixed interval, some of which left no image. */
  dates(count: number, everyDays: number, year = this.random.integer(2014, 2022), month = 1): string[] {
    const dates: string[] = [];
    for (let pass = 0; dates.length < count; pass++) {
      const date = new Date(Date.UTC(year, month - 1, 1) + pass * everyDays * DAY_MS).toISOString().slice(0, 10);
      if (this.random.uniform() >= MISSED_DATES) dates.push(date);
    }
    return dates;
  }

  /** Adds a file and returns its path. */
  store(name: string, values: Field, encoding = FLOAT): string {
    const { type, fill, scale = 1, offset = 0 } = encoding;
    const round = type === "float32" ? Number : Math.round;
    const stored = values.map((value) => (Number.isNaN(value) ? Number(fill) : round((value - offset) / scale)));
    this.files.set(`synthetic_${name}.tif`, { samples: SAMPLE_ARRAYS[type].from(stored), encoding });
    return `${this.data}/synthetic_${name}.tif`;
  }

  /** Adds a call that gives numbers. They are recorded, and handed on, with the digits that a person would copy. */
  call<Output extends Json>(name: string, input: JsonObject, output: Output): Output {
    const shorten = (_: string, value: unknown): unknown =>
      typeof value === "number" ? Number(value.toPrecision(7)) : value;
    const recorded = JSON.parse(JSON.stringify(output, shorten));
    this.steps.push({ name, input, output: recorded });
    return recorded;
  }

  /** Adds a call that writes one raster for each label, and returns their paths. */
  write(name: string, input: JsonObject, parameter: string, labels: readonly string[]): string[] {
    const names = labels.map((label) => `${this.folder}/${label}.tif`);
    const paths = names.map((file) => `${OUT_ROOT}/${file}`);
    return this.call(name, { ...input, [parameter]: names }, paths);
  }

  writeOne(name: string, input: JsonObject, label: string): string {
    const file = `${this.folder}/${label}.tif`;
    return this.call(name, { ...input, output_path: file }, `${OUT_ROOT}/${file}`);
  }

  /** Like the experts' trajectories, it starts by listing the folder. */
  trajectory(): ReferenceStep[] {
    const output = [...this.files.keys()].sort(byCodePoint);
    return [{ name: "get_filelist", input: { dir_path: this.data }, output }, ...this.steps];
  }
}

export function perPixel<const Fields extends readonly Field[]>(
  fields: Fields,
  compute: (...values: { [K in keyof Fields]: number }) => number,
): Field {
  return range(GRID.width * GRID.height).map((pixel) =>
    compute(...(fields.map((field) => field[pixel]) as { [K in keyof Fields]: number })),
  );
}

export function covered(field: Field, clouds: readonly boolean[], seenAs = Number.NaN): Field {
  return field.map((value, pixel) => (clouds[pixel] ? seenAs : value));
}

// The truth uses these plain loops, and nothing of the engine or the tools.

export function seen(field: Field): number[] {
  return field.filter((value) => !Number.isNaN(value));
}

export function average(field: Field): number {
  const values = seen(field);
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function percentAbove(field: Field, threshold: number): number {
  return 100 * average(seen(field).map((value) => Number(value > threshold)));
}

/** Keeps a field clear of a threshold, so that no pixel's side depends on how the file rounds it. */
export function clearOf(field: Field, threshold: number, margin: number): Field {
  return field.map((value) => (Math.abs(value - threshold) < margin ? threshold + margin : value));
}

export function period(dates: readonly string[]): string {
  return dates.length === 1 ? `on ${dates[0]}` : `from ${dates[0]} to ${dates.at(-1)}`;
}

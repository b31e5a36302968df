import type { Window } from "../core/grid.ts";
import { readBand, readWindow } from "./read.ts";
import { bytesOf, type Layout, type Raster, SAMPLE_ARRAYS, type Samples, type SampleType } from "./types.ts";
import type { RasterSpec } from "./write-types.ts";

/** What makes a band's pixels invalid. */
export interface Invalid {
  readonly fills: readonly number[];
  /** Zeros in these. */
  readonly masks: readonly { readonly layout: Layout; readonly band: number }[];
}

/** A raster's stored values, in a form that one GeoTIFF with one nodata value can hold. */
export interface Copy extends Pick<RasterSpec, "type" | "nodata" | "colour"> {
  read(window: Window): Promise<Samples[]>;
}

/** For each type, one with room for a value that no pixel has, and that value. */
const ROOMIER: Record<SampleType, readonly [SampleType, number]> = {
  uint8: ["int16", -32768],
  int8: ["int16", -32768],
  uint16: ["int32", -2147483648],
  int16: ["int32", -2147483648],
  uint32: ["float64", Number.NaN],
  int32: ["float64", Number.NaN],
  float32: ["float32", Number.NaN],
  float64: ["float64", Number.NaN],
};

export function copyOf({ layout, alphaBand }: Raster, bands: readonly Invalid[]): Copy {
  const keepsAlpha = alphaBand === 3;
  const invalid = bands.map(({ fills, masks }) => ({
    fills,
    masks: masks.filter((mask) => !(keepsAlpha && mask.layout === layout)),
  }));
  const shared = invalid[0]?.fills.find((fill) => invalid.every(({ fills }) => fills.includes(fill)));
  const allValid = invalid.every(({ fills, masks }) => fills.length + masks.length === 0);
  const needsRoom = shared === undefined && (!allValid || layout.format === "float");
  const [type, nodata] = needsRoom ? ROOMIER[layout.type] : [layout.type, shared ?? null];
  const read = async (window: Window): Promise<Samples[]> => {
    const stored = invalid.map(() => new SAMPLE_ARRAYS[layout.type](window.width * window.height));
    await readWindow(
      layout,
      window,
      stored.map((samples, band) => ({ band, bytes: bytesOf(samples) })),
    );
    const planes = stored.map((samples) => (type === layout.type ? samples : new SAMPLE_ARRAYS[type](samples)));
    for (const [band, { fills, masks }] of invalid.entries()) {
      const plane = planes[band] as Samples;
      for (const fill of fills.filter((value) => value !== nodata))
        for (let i = 0; i < plane.length; i++) if (plane[i] === fill) plane[i] = nodata ?? 0;
      for (const mask of masks) {
        const valid = await readBand(mask.layout, mask.band, window);
        for (let i = 0; i < plane.length; i++) if (valid[i] === 0) plane[i] = nodata ?? 0;
      }
    }
    return planes;
  };
  return { type, nodata, colour: keepsAlpha || (bands.length === 3 && type === "uint8"), read };
}

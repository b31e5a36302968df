import { unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Affine } from "../core/grid.ts";
import { plural } from "../core/text.ts";
import type { Band, Layout, Raster } from "../raster/types.ts";
import type { Summary } from "../stats/summary.ts";
import type { Validity } from "./policy.ts";

export interface BandRef {
  readonly layout: Layout;
  readonly band: number;
}

/**
 * How a raster on another grid is brought onto a job's. `align` goes by georeferencing and takes the pixel under each
 * centre. The others stretch the image over the job's extent, as the original tools do.
 */
export type ResampleMethod = "align" | "stretch-nearest" | "stretch-corners" | "stretch-triangle";

/** All that a worker needs to read one band's valid stored values. */
export interface Reading extends BandRef {
  readonly fills: readonly number[];
  /** Zeros in these mark invalid pixels. */
  readonly masks: readonly BandRef[];
  readonly dropsInfinity: boolean;
  readonly resample?: { readonly method: ResampleMethod; readonly mapping: Affine };
}

/** One band as a formula sees it. */
export interface Input {
  readonly raster: Raster;
  readonly reading: Reading;
  readonly scale: number;
  readonly offset: number;
  readonly resample?: ResampleMethod;
  /** Sees the valid stored values after each pass, and throws where they disprove what was assumed of them. */
  readonly verify?: (stored: Summary) => void;
}

export function requireBand(raster: Raster, index: number): Band {
  const band = raster.bands[index];
  if (band) return band;
  const count = raster.bands.length;
  const problem = `${raster.path} has ${plural(count, "band")}, so band ${index + 1} (index ${index}) does not exist.`;
  throw new EarthAgentError("missing_band", problem, `Band indexes run from 0 to ${count - 1}.`);
}

/** A band's stored values, unscaled. `extraFills` are fill values that the file does not declare. */
export function storedInput(
  raster: Raster,
  index: number,
  validity: Validity,
  extraFills: readonly number[] = [],
): Input {
  const { layout, mask, alphaBand } = raster;
  const { nodata } = requireBand(raster, index);
  const declared = nodata === null ? [] : [nodata];
  const maskImage = mask ? [{ layout: mask, band: maskBandOf(mask, index) }] : [];
  const alpha = alphaBand === undefined || alphaBand === index ? [] : [{ layout, band: alphaBand }];
  const rules: Record<Validity, [number[], BandRef[]]> = {
    all: [
      [...declared, ...extraFills],
      [...maskImage, ...alpha],
    ],
    gdal: mask ? [[], maskImage] : [declared, nodata === null ? alpha : []],
    nodata: [declared, []],
    none: [[], []],
  };
  const [fills, masks] = rules[validity];
  const reading = {
    layout,
    band: index,
    fills: unique(fills.filter((fill) => !Number.isNaN(fill))),
    masks,
    dropsInfinity: validity === "all" && layout.format === "float",
  };
  return { raster, reading, scale: 1, offset: 0 };
}

/** A mask file holds one band for all, or one for each. */
function maskBandOf(mask: Layout, band: number): number {
  const blocksPerBand = Math.ceil(mask.width / mask.blockWidth) * Math.ceil(mask.height / mask.blockHeight);
  return band < (mask.interleave * mask.offsets.length) / blocksPerBand ? band : 0;
}

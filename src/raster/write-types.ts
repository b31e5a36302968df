import type { Grid, Size } from "../core/grid.ts";
import type { SampleType } from "./types.ts";

export interface BandSpec {
  readonly description?: string;
  readonly unit?: string;
  readonly scale?: number;
  readonly offset?: number;
  readonly metadata?: Readonly<Record<string, string | undefined>>;
}

/** Everything about a raster to be written, except its pixels. */
export interface RasterSpec {
  readonly grid: Grid;
  readonly type: SampleType;
  readonly bands: readonly BandSpec[];
  readonly nodata: number | null;
  readonly compressed?: boolean;
  /** The bands are red, green, blue and perhaps alpha. */
  readonly colour?: boolean;
  /** By default, only where the file needs it. */
  readonly bigTiff?: boolean;
  readonly metadata?: Readonly<Record<string, string | undefined>>;
}

/** The size of a tile; both sides are multiples of 16. */
export type Tiling = Size;

/** What a worker needs to add its tiles to a file in the making. */
export interface TileSink extends Size {
  /** Without it nothing is written, and all tiles are returned. */
  readonly path?: string;
  readonly tiling: Tiling;
  readonly sampleBytes: number;
  readonly compressed: boolean;
}

/** A tile for the file's owner to write. A compressed one has a place only once those before it have. */
export interface PackedTile {
  readonly index: number;
  readonly bytes: Uint8Array;
}

import type { Grid, Size } from "../core/grid.ts";

export const SAMPLE_ARRAYS = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
} as const;

/** The types that pixels have once decoded. */
export type SampleType = keyof typeof SAMPLE_ARRAYS;
export type Samples = InstanceType<(typeof SAMPLE_ARRAYS)[SampleType]>;

export type Codec =
  "none" | "lzw" | "deflate" | "packbits" | "zstd" | "lerc" | "jpeg" | "webp" | "png" | "jpeg2000" | "text";

/** Where an image's blocks lie and how to decode them: plain data, so that a task can carry it to any worker. */
export interface Layout extends Size {
  readonly path: string;
  /** Changes whenever the file does. */
  readonly stamp: string;
  readonly blockWidth: number;
  readonly blockHeight: number;
  /** Tiles are always whole; the last strip holds only the rows that remain. */
  readonly tiled: boolean;
  /** Samples stored together for each pixel: 1 where every band has its own blocks. */
  readonly interleave: number;
  readonly bits: number;
  readonly format: "uint" | "int" | "float";
  readonly type: SampleType;
  readonly bigEndian: boolean;
  readonly codec: Codec;
  /** TIFF's numbering: 1 none, 2 horizontal, 3 floating point. */
  readonly predictor: number;
  readonly offsets: Float64Array;
  readonly byteCounts: Float64Array;
  /** The value of blocks that the file leaves out. */
  readonly sparseValue: number;
  readonly jpeg?: { readonly tables?: Uint8Array; readonly ycbcr: boolean };
  readonly lercWrapper?: "deflate" | "zstd";
  /** What every tile of a JPEG 2000 image needs before it. */
  readonly mainHeader?: Uint8Array;
  /** For NetCDF, HDF and Zarr, which are read by slices and have no list of blocks. */
  readonly slicing?: Slicing;
  readonly invalid?: Invalid;
}

/** A numeric array of a NetCDF, HDF or Zarr file. */
export interface Variable extends Pick<Layout, "format" | "bits"> {
  /** Groups and name, joined by `/`. */
  readonly name: string;
  readonly shape: readonly number[];
  /** The names of the dimensions; empty where the file has none. */
  readonly dimensions: readonly string[];
  readonly attributes: Readonly<Record<string, string | readonly number[]>>;
  /** The attributes that are stored as floating point. */
  readonly floatAttributes: readonly string[];
  readonly chunks?: readonly number[];
  /** For HDF5 chunks that need no library: the address of their index, and whether their bytes are shuffled. */
  readonly deflated?: { readonly root: number; readonly shuffled: boolean };
  /** Where a NetCDF 3 variable starts, and the bytes from one step of each dimension to the next. */
  readonly placement?: { readonly offset: number; readonly strides: readonly number[] };
  /** The reference number of an HDF4 data set's values, if any were written. */
  readonly element?: number;
  readonly store?: ZarrStore;
}

export interface ZarrStore {
  readonly path: string;
  /** The array's folder in it. */
  readonly key: string;
  /** Whether links may lead out of it. */
  readonly trusted: boolean;
  /** Tells one opening from the next. A chunk can be rewritten with no trace elsewhere, so none is kept beyond that. */
  readonly opening?: number;
}

/** How the dimensions of a variable become columns, rows and bands. */
export interface Slicing {
  readonly format: "NetCDF" | "HDF4" | "HDF5" | "Zarr";
  readonly variable: Variable;
  readonly xAxis: number;
  readonly yAxis: number;
  /** -1 where there is one band. */
  readonly bandAxis: number;
  /** The index taken along every other dimension. */
  readonly fixed: readonly number[];
  readonly bottomUp: boolean;
  /** The stored column that comes first; the columns before it follow the last. */
  readonly firstColumn: number;
  /** A dimension whose steps fill each other's gaps, as ERA5's final and preliminary versions do. */
  readonly versions?: { readonly axis: number; readonly count: number; readonly gap?: number };
}

/** Stored values that are read as `nodata`. */
export interface Invalid {
  readonly below: number;
  readonly above: number;
  readonly values: readonly number[];
  readonly nodata: number;
}

/** Where one band of a window goes: `width * height` samples of the layout's type, row by row. */
export interface Plane {
  readonly band: number;
  readonly bytes: Uint8Array;
}

export interface Band {
  /** Already rounded to the band's own type. */
  readonly nodata: number | null;
  readonly scale: number;
  readonly offset: number;
  readonly unit?: string;
  readonly description?: string;
  readonly metadata: Readonly<Record<string, string>>;
}

export interface Raster {
  readonly path: string;
  readonly format: string;
  readonly grid: Grid;
  /** What the file itself says, where `grid` differs: it named no CRS, or its longitudes ran from 0 to 360. */
  readonly stated?: Pick<Grid, "geotransform" | "crs">;
  readonly layout: Layout;
  readonly bands: readonly Band[];
  /** An image whose zeros mark invalid pixels, stored inside the file or beside it. */
  readonly mask?: Layout;
  readonly alphaBand?: number;
  readonly controlPoints: number;
  /** The files beside it that were read with its header. */
  readonly sidecars: readonly string[];
  readonly metadata: Readonly<Record<string, string>>;
}

export function bytesPerSample(type: SampleType): number {
  return SAMPLE_ARRAYS[type].BYTES_PER_ELEMENT;
}

export function isInteger(layout: Layout): boolean {
  return layout.format !== "float";
}

/** Views `bytes`, which must be aligned for the type, as samples. */
export function viewAs(type: SampleType, bytes: Uint8Array): Samples {
  const length = Math.floor(bytes.length / bytesPerSample(type));
  return new SAMPLE_ARRAYS[type](bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
}

export function bytesOf(samples: ArrayBufferView): Uint8Array {
  return new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
}

type BlockShape = Pick<Layout, "blockWidth" | "blockHeight" | "interleave" | "bits">;

/** Rows start on a byte boundary, whatever the bit depth. */
export function rowBytes(layout: BlockShape): number {
  return Math.ceil((layout.blockWidth * layout.interleave * layout.bits) / 8);
}

export function blockBytes(layout: BlockShape): number {
  return rowBytes(layout) * layout.blockHeight;
}

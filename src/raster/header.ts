import type { Crs } from "../core/crs.ts";
import type { Affine } from "../core/grid.ts";
import type { DeclaredBand } from "./declared.ts";
import type { Layout, Raster } from "./types.ts";

/** What a format's reader finds in the file itself, before sidecars are consulted. */
export interface Header {
  readonly format: string;
  readonly layout: Layout;
  readonly bands: readonly DeclaredBand[];
  readonly geotransform?: Affine | null;
  readonly crs?: Crs | null;
  readonly stated?: Raster["stated"];
  readonly mask?: Layout;
  readonly alphaBand?: number;
  readonly controlPoints?: number;
  readonly metadata?: Record<string, string>;
}

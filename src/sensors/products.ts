import type { Legend } from "./classes.ts";
import type { MaskScheme } from "./masks.ts";
import type { Quantity } from "./quantities.ts";

/** Common band names. `nir2` is near 1.24 µm, `swir1` near 1.6 µm, `swir2` near 2.2 µm and `thermal2` near 12 µm. */
export const BAND_NAMES = [
  ...([
    "coastal",
    "blue",
    "green",
    "red",
    "rededge1",
    "rededge2",
    "rededge3",
    "nir",
    "nir08",
    "nir09",
    "nir2",
  ] as const),
  ...(["cirrus", "swir1", "swir2", "pan", "thermal", "thermal2", "vv", "vh", "hh", "hv"] as const),
] as const;
export type BandName = (typeof BAND_NAMES)[number];

export interface ProductBand extends Legend {
  /** As the provider spells it. In a file's name, `_` may be any separator. */
  readonly id: string;
  /** Other spellings, as patterns. */
  readonly alias?: string;
  readonly quantity: Quantity;
  readonly name?: BandName;
  readonly scale?: number;
  readonly offset?: number;
  readonly fill?: number;
  readonly otherFills?: readonly number[];
  /** For a quality band that tells cloud from ground. */
  readonly mask?: MaskScheme;
  /** Stored in 8 bits; other measurements need 16, so an 8-bit file of that name is something derived. */
  readonly byte?: boolean;
}

export interface Product {
  readonly label: string;
  /** Finds the official identifier in a file's name or its metadata file. */
  readonly identifier: RegExp;
  /** The offset depends on the scene's processing baseline. */
  readonly hasBaseline?: boolean;
  /** For a file of several unnamed bands: their ids in order, by how many there are. */
  readonly stacks?: Readonly<Record<number, readonly string[]>>;
  /** The first that matches wins. */
  readonly bands: readonly ProductBand[];
}

export function flags(...ids: string[]): ProductBand[] {
  return ids.map((id) => ({ id, quantity: "flags" }));
}

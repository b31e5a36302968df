import { range } from "../core/collections.ts";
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

export const QUALITIES = ["best", "good"] as const;
export type Quality = (typeof QUALITIES)[number];

/** For each preset, a formula over `qa` that is true of the pixels to keep. */
export interface Grades extends Readonly<Record<Quality, string>> {
  /** The ids of the bands that it grades; by default all. */
  readonly of?: RegExp;
}

export interface ProductBand extends Legend {
  /** As the provider spells it. In a file's name, `_` may be any separator. */
  readonly id: string;
  /** Other spellings, as patterns. */
  readonly alias?: string;
  readonly quantity: Quantity;
  /** Where it is not the quantity's. One that a file declares for an unscaled band is believed. */
  readonly unit?: string;
  readonly name?: BandName;
  /** The name that it takes in a scene that has no such band. */
  readonly standsIn?: BandName;
  /** A further name for it in a query. */
  readonly variable?: string;
  /** It does not answer to its quantity's name, such as `lst`: a sibling does. */
  readonly isSecondary?: boolean;
  readonly scale?: number;
  readonly offset?: number;
  readonly fill?: number;
  readonly otherFills?: readonly number[];
  /** No true value is higher. */
  readonly most?: number;
  /** For a quality band that tells cloud from ground. */
  readonly mask?: MaskScheme;
  /** For one that tells how far a value can be trusted. */
  readonly grades?: Grades;
  /** 0 is one of its flags, mostly the best, whatever a file declares as nodata. */
  readonly zeroIsFlag?: boolean;
  /** Stored in 8 bits; other measurements need 16, so an 8-bit file of that name is something derived. */
  readonly byte?: boolean;
  /** What is commonly misread in its values. */
  readonly caveat?: string;
}

export interface Product {
  readonly label: string;
  /** Where its numbers are defined. */
  readonly source: string;
  /** Finds the official identifier in a file's name or its metadata. */
  readonly identifier: RegExp;
  /** Names of bands that no other product has, and that so tell it without an identifier. */
  readonly telltale?: RegExp;
  /**
   * Which files make one series: all `scenes`, from any such satellite, or the `tiles` that share an identifier.
   * By default, those whose names differ only in their numbers.
   */
  readonly series?: "scenes" | "tiles";
  /** The id of the band that a file holds when it names none. */
  readonly sole?: string;
  /** The offset depends on the scene's processing baseline. */
  readonly hasBaseline?: boolean;
  /** For a file of several unnamed bands: their ids in order, by how many there are. */
  readonly stacks?: Readonly<Record<number, readonly string[]>>;
  /** The first that matches wins. */
  readonly bands: readonly ProductBand[];
}

export function flags(...ids: string[]): ProductBand[] {
  return ids.map((id) => ({ id, quantity: "flags", zeroIsFlag: true }));
}

export function qualityBand(id: string, facts: Pick<ProductBand, "alias" | "mask" | "grades">): ProductBand {
  return { id, quantity: "flags", zeroIsFlag: true, ...facts };
}

/** The values from `first` to `last`, in which a product gives its reason for having no value. */
export function fillCodes(first: number, last: number): Pick<ProductBand, "fill" | "otherFills"> {
  return { fill: last, otherFills: range(last - first).map((step) => first + step) };
}

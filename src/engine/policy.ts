import type { Arithmetic } from "./formula/compile.ts";

export const PROFILES = ["standard", "earthbench"] as const;
export type Profile = (typeof PROFILES)[number];

/** Which stored values are not data. NaN never is. */
export type Validity =
  /** Nodata, fill values, masks, alpha and infinities. */
  | "all"
  /** What GDAL's mask band says: a mask if there is one, else nodata, else alpha. */
  | "gdal"
  | "nodata"
  | "none";

/** The rules that a profile hands to the engine and the toolbox. */
export interface Policy extends Arithmetic {
  readonly profile: Profile;
  readonly validity: Validity;
  /** Declared scales and recognised products apply, and results have units. */
  readonly calibrated: boolean;
  /** What rasters used together must share. */
  readonly alignment: "grid" | "size";
  /** What happens to parallel lists of different lengths. */
  readonly unequalLists: "error" | "cut";
}

export const POLICIES: Readonly<Record<Profile, Policy>> = {
  standard: {
    profile: "standard",
    validity: "all",
    calibrated: true,
    precision: "float64",
    strict: true,
    alignment: "grid",
    unequalLists: "error",
  },
  earthbench: {
    profile: "earthbench",
    validity: "none",
    calibrated: false,
    precision: "float32",
    strict: false,
    alignment: "size",
    unequalLists: "cut",
  },
};

import { serialize } from "node:v8";
import type { Block } from "../engine/kernel.ts";
import { readVector } from "../vector/read.ts";
import type { Feature, VectorLayer } from "../vector/types.ts";

const VERTICES_IN_PARCEL = 50_000;

export interface VectorOrder {
  readonly path: string;
  readonly layer?: string;
  /** The sidecars that may be read. */
  readonly allowed: readonly string[];
}

/** The features come packed, so that the calling thread can take them in a few at a time. */
export type Parsed = { readonly asksFor: string } | (Omit<VectorLayer, "features"> & { parcels: Uint8Array[] });

function parcelsOf(features: readonly Feature[]): Uint8Array[] {
  const parcels: Uint8Array[] = [];
  for (let start = 0, end = 0; start < features.length; start = end) {
    for (let size = 0; size < VERTICES_IN_PARCEL && end < features.length; end++) {
      const { polygons, paths } = features[end] as Feature;
      size += [...polygons.flat(), ...paths].reduce((sum, ring) => sum + ring.length, 1);
    }
    parcels.push(serialize(features.slice(start, end)));
  }
  return parcels;
}

export default async function vectors(_: Block, { path, layer, allowed }: VectorOrder): Promise<Parsed> {
  let asksFor: string | undefined;
  const guard = (sidecar: string): string => {
    if (allowed.includes(sidecar)) return sidecar;
    asksFor ??= sidecar;
    throw new Error(`${sidecar} has not been allowed yet`);
  };
  try {
    const { features, ...rest } = await readVector(path, { layer, guard });
    return asksFor ? { asksFor } : { ...rest, parcels: parcelsOf(features) };
  } catch (error) {
    if (asksFor) return { asksFor };
    throw error;
  }
}

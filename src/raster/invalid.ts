import type { Window } from "../core/grid.ts";
import { packingOf } from "./arrays/packing.ts";
import type { Header } from "./header.ts";
import { type Band, type Invalid, type Layout, type Plane, viewAs } from "./types.ts";

const FLOAT32_MAX = 3.4028234663852886e38;
/** No measurement is near this, so a nodata value beyond it stands for all its spellings. */
const HUGE = 1e30;
const CODE_ITEMS = /^(valid_(range|min|max)|flag_(values|masks)|standard_name)$/;

/** Programs print -3.4e38, -3.40282306e38 or -1.8e308 as nodata, and fill the pixels with any of them. */
export function aroundHugeNodata(bands: readonly Band[], { format }: Layout): Invalid | undefined {
  const nodata = bands[0]?.nodata ?? 0;
  if (format !== "float" || !(Math.abs(nodata) >= HUGE) || bands.some((band) => band.nodata !== nodata))
    return undefined;
  const edge = 0.99 * Math.min(Math.abs(nodata), FLOAT32_MAX);
  return { below: nodata < 0 ? -edge : -Infinity, above: nodata > 0 ? edge : Infinity, values: [], nodata };
}

/**
 * A GeoTIFF that was converted from NetCDF or HDF keeps the valid range and the flags as metadata. They are believed
 * of integers alone: whoever scales a file leaves them as they were.
 */
export function codesInMetadata(header: Header, bands: readonly Band[]): Invalid | undefined {
  const { format, bits } = header.layout;
  const ofBand = ({ metadata, nodata, scale, offset, unit = "" }: Band): Invalid | undefined => {
    const items = Object.entries({ ...header.metadata, ...metadata }).filter(([key]) => CODE_ITEMS.test(key));
    if (items.length === 0) return undefined;
    const attributes = {
      ...Object.fromEntries(items),
      _FillValue: nodata === null ? [] : [nodata],
      scale_factor: [scale],
      add_offset: [offset],
      units: unit || (metadata.units ?? header.metadata?.units ?? ""),
    };
    return packingOf({ format, bits, attributes, floatAttributes: [] }, false).invalid;
  };
  const first = format === "float" || !bands[0] ? undefined : ofBand(bands[0]);
  return first && bands.every((band) => JSON.stringify(ofBand(band)) === JSON.stringify(first)) ? first : undefined;
}

/** Turns every kind of invalid value into the one nodata value. */
export function blankInvalid({ invalid, type }: Layout, window: Window, planes: readonly Plane[]): void {
  if (!invalid) return;
  const { below, above, values, nodata } = invalid;
  const count = window.width * window.height;
  for (const { bytes } of planes) {
    const samples = viewAs(type, bytes);
    for (let i = 0; i < count; i++) {
      const value = samples[i] as number;
      if (value < below || value > above || (values.length > 0 && values.includes(value))) samples[i] = nodata;
    }
  }
}

import { stem } from "../core/files.ts";
import { dateInName, type IsoDate, parseDate } from "./dates.ts";
import type { BandName, ProductBand } from "./products.ts";
import { isQuantity, QUANTITIES, type Quantity } from "./quantities.ts";
import { dateOfScene, type Recognition, recogniseBand } from "./recognise.ts";

/** The metadata items in which outputs record what they hold. Stored files depend on these names. */
export const RECORDED = {
  format: "EARTH_AGENT_FORMAT",
  tool: "EARTH_AGENT_TOOL",
  date: "EARTH_AGENT_DATE",
  quantity: "EARTH_AGENT_QUANTITY",
  bandName: "EARTH_AGENT_BAND",
} as const;

export const RECORDED_FORMAT_VERSION = "1";

/** The part of a raster's header that says what its numbers mean. */
export interface Described {
  readonly path: string;
  readonly metadata: Readonly<Record<string, string>>;
  readonly layout: { readonly format: string; readonly bits: number };
  readonly bands: readonly {
    readonly scale: number;
    readonly offset: number;
    readonly unit?: string;
    readonly description?: string;
    readonly metadata: Readonly<Record<string, string>>;
  }[];
}

export interface Scaling {
  readonly scale: number;
  readonly offset: number;
  /** A stored value that means no data, whether or not the file declares it. */
  readonly fill?: number;
  /** More such values: codes for water, towns and the like. */
  readonly otherFills?: readonly number[];
}

export function fillsOf({ fill, otherFills = [] }: Scaling): number[] {
  return [...(fill === undefined ? [] : [fill]), ...otherFills];
}

export interface Meaning extends Scaling {
  /** `unknown` is raw integers that nothing explains; `none` is values to be taken as they are. */
  readonly scaledBy: "file" | "product" | "none" | "unknown";
  readonly quantity?: Quantity;
  readonly unit?: string;
  readonly bandName?: BandName;
  /** Such as "MODIS vegetation indices NDVI". */
  readonly product?: string;
  /** For a product that someone has scaled: what its fill value became, if they did not mask it first. */
  readonly scaledFill?: number;
}

/** Whether earth-agent wrote the file. Its name may still be that of the product it came from. */
export function isOwnOutput({ metadata }: Pick<Described, "metadata">): boolean {
  return RECORDED.format in metadata;
}

export function dateOf(raster: Described): IsoDate | undefined {
  const recorded = parseDate(raster.metadata[RECORDED.date] ?? "");
  return recorded ?? dateInName(raster.path) ?? dateOfScene(raster.path);
}

function normalUnit(unit: string | undefined): string | undefined {
  if (/^(k|kelvins?)$/i.test(unit ?? "")) return "K";
  if (/^(\[?c\]?|°c|deg(rees?)?[ _]?c(elsius)?|celsius)$/i.test(unit ?? "")) return "°C";
  return /^(none|n\/a|unknown)$/i.test(unit ?? "") ? undefined : unit;
}

const CLASSES = /(?<![a-z])(?:class(?:es|ified)?|reclass(?:ified)?|count)(?![a-z])/i;
const INDEX = /(?<![a-z])(?:m?nd[a-z]i|evi|savi|nbr|ratio)(?![a-z])/i;

/** Whether someone has made something else of the band and kept its name. */
function isDerived({ layout, path }: Described, band: ProductBand, declared: boolean): boolean {
  const name = stem(path);
  if (band.scale !== undefined && (CLASSES.test(name) || (band.quantity === "reflectance" && INDEX.test(name))))
    return true;
  if (band.quantity === "digital_number") return declared || layout.format === "float";
  return band.scale !== undefined && layout.bits < 16 && !band.byte;
}

/** Sentinel-2 numbers whose offset nothing settles stay raw: a guess would be wrong by 0.1 in reflectance. */
function baselineScaling({ band, baseline }: Recognition, declared: Scaling): Scaling & Pick<Meaning, "scaledBy"> {
  const { scale = 1, fill } = band;
  // Earth Search declares the offset even on pixels from which it has removed it.
  const disputed = baseline?.removed || (baseline?.doubtful && declared.offset !== 0);
  if (declared.scale !== 1 && !disputed) return { ...declared, fill, scaledBy: "file" };
  if (!baseline || baseline.doubtful) return { scale: 1, offset: 0, fill, scaledBy: "unknown" };
  return { scale, offset: baseline.offset * scale, fill, scaledBy: "product" };
}

/** Scale, fill, quantity and unit of a band: what the file declares, and failing that what its product defines. */
export function meaningOf(raster: Described, index: number, recognised?: Recognition): Meaning {
  const { scale = 1, offset = 0, unit, metadata = {} } = raster.bands[index] ?? {};
  const integer = raster.layout.format !== "float";
  const declared = scale !== 1 || offset !== 0;
  const found = isOwnOutput(raster) ? undefined : (recognised ?? recogniseBand(raster, index));
  if (!found || isDerived(raster, found.band, declared)) {
    const quantity = isQuantity(metadata[RECORDED.quantity]) ? (metadata[RECORDED.quantity] as Quantity) : undefined;
    const scaledBy = declared ? "file" : integer && !quantity ? "unknown" : "none";
    return {
      scale,
      offset,
      scaledBy,
      quantity,
      unit: normalUnit(unit),
      bandName: metadata[RECORDED.bandName] as BandName | undefined,
    };
  }
  const { product, band } = found;
  const { unit: productUnit, categorical } = QUANTITIES[band.quantity];
  const facts = { quantity: band.quantity, bandName: band.name, product: `${product.label} ${band.id}` };
  if (categorical) return { ...facts, scale: 1, offset: 0, scaledBy: "none" };
  if (band.quantity === "backscatter") {
    if (integer && !declared)
      return { ...facts, quantity: "digital_number", unit: "DN", scale, offset, fill: 0, scaledBy: "product" };
    return { ...facts, unit: normalUnit(unit), scale, offset, scaledBy: declared ? "file" : "none" };
  }
  if (product.hasBaseline && integer)
    return { ...facts, unit: productUnit, ...baselineScaling(found, { scale, offset }) };
  const fills = { fill: band.fill, otherFills: band.otherFills };
  // Someone who converted the product to Celsius and said so is believed.
  const told = normalUnit(unit) === "°C" ? "°C" : productUnit;
  const scaledFill = band.fill === undefined ? undefined : band.fill * (band.scale ?? 1) + (band.offset ?? 0);
  if (!integer) return { ...facts, unit: told, scale, offset, scaledFill, scaledBy: declared ? "file" : "none" };
  // MOD13 states its scale as a divisor, 10000, and converters copy that into the multiplier's place.
  const inverted = band.scale !== undefined && Math.abs(scale * band.scale - 1) < 1e-6;
  if (declared && !inverted) return { ...facts, unit: told, scale, offset, ...fills, scaledBy: "file" };
  return {
    ...facts,
    unit: productUnit,
    scale: band.scale ?? 1,
    offset: band.offset ?? 0,
    ...fills,
    scaledBy: "product",
  };
}

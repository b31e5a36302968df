import { agreed } from "../core/collections.ts";
import { stem } from "../core/files.ts";
import type { StatisticName } from "../stats/statistics.ts";
import { STATISTICS } from "../stats/statistics.ts";
import { type Legend, legendIn } from "./classes.ts";
import { clockInName, dateInName, type IsoDate, parseDate } from "./dates.ts";
import type { BandName, ProductBand } from "./products.ts";
import { differenceOf, isQuantity, QUANTITIES, type Quantity } from "./quantities.ts";
import { dateOfScene, type Recognition, recogniseBand } from "./recognise.ts";
import { isTemperature, symbolOf } from "./units.ts";

/** The metadata items in which outputs record what they hold. Stored files depend on these names. */
export const RECORDED = {
  format: "EARTH_AGENT_FORMAT",
  tool: "EARTH_AGENT_TOOL",
  date: "EARTH_AGENT_DATE",
  quantity: "EARTH_AGENT_QUANTITY",
  bandName: "EARTH_AGENT_BAND",
  classes: "EARTH_AGENT_CLASSES",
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

/** What some values are of. */
export interface Measure extends Legend {
  readonly quantity?: Quantity;
  readonly unit?: string;
  readonly bandName?: BandName;
}

export interface Meaning extends Scaling, Measure {
  /** `unknown` is raw integers that nothing explains; `none` is values to be taken as they are. */
  readonly scaledBy: "file" | "product" | "none" | "unknown";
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

export function clockOf(raster: Described): string | undefined {
  return clockInName(raster.metadata[RECORDED.date] ?? "") ?? clockInName(raster.path);
}

export function isCodes({ quantity }: Measure): boolean {
  return quantity !== undefined && QUANTITIES[quantity].categorical === true;
}

/** The quantity and unit of an average of these, as far as they agree. An average of classes is no class. */
export function sharedMeasure(measures: readonly Measure[]): Measure {
  if (new Set(measures.map(({ unit }) => unit)).size !== 1) return { unit: undefined };
  const quantity = agreed(measures.map((measure) => measure.quantity));
  return { unit: measures[0]?.unit, quantity: isCodes({ quantity }) ? undefined : quantity };
}

/** What a statistic of some values is. A sum of temperatures is no temperature. */
export function measureOfStatistic(measure: Measure, statistic: StatisticName): Measure {
  const { unit, quantity } = sharedMeasure([measure]);
  const { gives } = STATISTICS[statistic];
  if (gives === "spread") return differenceOf({ unit, quantity });
  return { level: { unit, quantity }, total: { unit }, count: {}, ratio: { unit: "1" } }[gives];
}

function normalUnit(unit: string | undefined): string | undefined {
  if (unit && isTemperature(unit)) return symbolOf(unit);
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
      ...legendIn(metadata[RECORDED.classes]),
    };
  }
  const { product, band } = found;
  const { unit: productUnit, categorical } = QUANTITIES[band.quantity];
  const facts = { quantity: band.quantity, bandName: band.name, product: `${product.label} ${band.id}` };
  if (categorical)
    return { ...facts, classes: band.classes, classColours: band.classColours, scale: 1, offset: 0, scaledBy: "none" };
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

/** Values that files often use for no data without declaring it. */
export const COMMON_FILLS = [-9999, -32768, 65535, -28672, -999, -32767, 32767, -99999];
export const HUGE_FILL = 1e37;

import { agreed } from "../core/collections.ts";
import { stem } from "../core/files.ts";
import type { StatisticName } from "../stats/statistics.ts";
import { STATISTICS } from "../stats/statistics.ts";
import { type Legend, legend, legendIn } from "./classes.ts";
import type { Dating } from "./date-sets.ts";
import { clockInName, dateInName, type IsoDate, parseDate } from "./dates.ts";
import type { BandName, ProductBand } from "./products.ts";
import { differenceOf, isQuantity, QUANTITIES, type Quantity } from "./quantities.ts";
import { dateOfScene, type Recognition, recogniseBand, recogniseExport } from "./recognise.ts";
import { dateInBandItems, dateInItems, isoDateIn } from "./stated-dates.ts";
import { isTemperature, symbolOf, ZERO_CELSIUS } from "./units.ts";
import { variableIn } from "./variables.ts";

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
  /** What its neighbours or its folders settle of its date. */
  readonly dating?: Dating;
  readonly layout: {
    readonly format: string;
    readonly bits: number;
    readonly slicing?: { readonly variable: { readonly name: string } };
  };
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

export interface Meaning extends Scaling, Measure, Pick<ProductBand, "most" | "caveat"> {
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

/** The date in the metadata of a file, or of its only band. */
function statedDate({ metadata, bands }: Described): IsoDate | undefined {
  const own = bands.length === 1 ? bands[0]?.metadata : undefined;
  return (own && (own[RECORDED.date] || dateInBandItems(own, metadata))) || dateInItems(metadata);
}

export function dateOf(raster: Described): IsoDate | undefined {
  const text = raster.metadata[RECORDED.date] ?? "";
  const recorded = parseDate(text) ?? isoDateIn(text)?.slice(0, 10);
  const named =
    recorded ?? (raster.dating ? raster.dating.date : (dateInName(raster.path) ?? dateOfScene(raster.path)));
  return named ?? (isOwnOutput(raster) ? undefined : statedDate(raster)?.slice(0, 10));
}

export function clockOf(raster: Described): string | undefined {
  const named = clockInName(raster.metadata[RECORDED.date] ?? "") ?? clockInName(raster.path);
  return named ?? ((!dateInName(raster.path) && statedDate(raster)?.slice(11)) || undefined);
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

/** MOD13 and MOD09GA state their scale as a divisor, and converters copy that into the multiplier's place. */
const DIVISOR = 10_000;

/** The names of classes, as the CF conventions list them. */
function listedClasses({ flag_values = "", flag_meanings = "" }: Described["metadata"]): Legend {
  const [codes, names] = [flag_values.match(/-?\d+/g) ?? [], flag_meanings.match(/\S+/g) ?? []];
  if (codes.length === 0 || codes.length !== names.length) return {};
  return legend(codes.map((code, at) => [Number(code), (names[at] ?? "").replaceAll("_", " ")]));
}

function meaningAsDeclared(raster: Described, index: number): Meaning {
  const { scale = 1, offset = 0, unit, description = "", metadata = {} } = raster.bands[index] ?? {};
  const integer = raster.layout.format !== "float";
  const recorded = metadata[RECORDED.quantity];
  const classes = { ...(scale === 1 && listedClasses(metadata)), ...legendIn(metadata[RECORDED.classes]) };
  const quantity = isQuantity(recorded) ? recorded : undefined;
  const isDivisor =
    scale === DIVISOR && integer && variableIn(`${description} ${stem(raster.path)}`)?.known.measure.unit === "1";
  return {
    scale: isDivisor ? 1 / DIVISOR : scale,
    offset,
    scaledBy: scale !== 1 || offset !== 0 ? "file" : integer && !quantity ? "unknown" : "none",
    quantity,
    unit: normalUnit(unit),
    bandName: metadata[RECORDED.bandName] as BandName | undefined,
    ...classes,
  };
}

/** A unit that someone converted the product to, and put in the file's name. */
function unitInName(path: string, { quantity }: ProductBand): string | undefined {
  if (quantity === "precipitation")
    return /(?<![a-z])mm(?![a-z]|[-_ ]?(?:per|hr?|d|day)(?![a-z]))/i.test(stem(path)) ? "mm" : undefined;
  return isTemperature(QUANTITIES[quantity].unit) && /celsius|deg_?C(?![a-z])/i.test(stem(path)) ? "°C" : undefined;
}

function meaningOfProduct(raster: Described, index: number, found: Recognition): Meaning {
  const { scale = 1, offset = 0, unit } = raster.bands[index] ?? {};
  const { product, band } = found;
  const integer = raster.layout.format !== "float";
  const declared = scale !== 1 || offset !== 0;
  const { quantity, name: bandName, classes, classColours, caveat } = band;
  const facts = { quantity, bandName, caveat, product: `${product.label} ${band.id}` };
  const fills = { fill: band.fill, otherFills: band.otherFills };
  if (isCodes(band)) return { ...facts, ...fills, classes, classColours, scale: 1, offset: 0, scaledBy: "none" };
  if (quantity === "backscatter") {
    if (integer && !declared)
      return { ...facts, quantity: "digital_number", unit: "DN", scale, offset, fill: 0, scaledBy: "product" };
    return { ...facts, unit: normalUnit(unit), scale, offset, scaledBy: declared ? "file" : "none" };
  }
  const productUnit = band.unit ?? QUANTITIES[quantity].unit;
  if (product.hasBaseline && integer)
    return { ...facts, unit: productUnit, ...baselineScaling(found, { scale, offset }) };
  // Someone who converted the product and said so is believed.
  const said = normalUnit(unit) ?? unitInName(raster.path, band);
  const told = said && (said === "°C" || quantity === "precipitation") ? said : productUnit;
  const asGiven = { ...facts, unit: told, most: told === productUnit ? band.most : undefined, scale, offset };
  if (band.scale === undefined && quantity !== "digital_number")
    return { ...asGiven, ...fills, scaledBy: declared ? "file" : "none" };
  const scaledFill = band.fill === undefined ? undefined : band.fill * (band.scale ?? 1) + (band.offset ?? 0);
  // Of the fill values, only 0 could also be a value that was scaled.
  if (!integer) return { ...asGiven, ...(band.fill && fills), scaledFill, scaledBy: declared ? "file" : "none" };
  const inverted = band.scale !== undefined && Math.abs(scale * band.scale - 1) < 1e-6;
  // Some catalogues and converters carry over the scale alone.
  const lacksOffset = offset === 0 && band.offset && Math.abs(scale / (band.scale ?? 1) - 1) < 1e-6;
  const stored: Meaning =
    declared && !inverted && !lacksOffset
      ? { ...asGiven, ...fills, scaledBy: "file" }
      : {
          ...facts,
          ...fills,
          unit: productUnit,
          scale: band.scale ?? 1,
          offset: band.offset ?? 0,
          scaledBy: "product",
        };
  return band.unit === "°C" ? { ...stored, unit: "K", offset: stored.offset || ZERO_CELSIUS } : stored;
}

/** Scale, fill, quantity and unit of a band: what the file declares, and failing that what its product defines. */
export function meaningOf(raster: Described, index: number, recognised?: Recognition): Meaning {
  if (isOwnOutput(raster)) return meaningAsDeclared(raster, index);
  const { scale = 1, offset = 0 } = raster.bands[index] ?? {};
  const declared = scale !== 1 || offset !== 0;
  const isRaw = raster.layout.format !== "float" && !declared;
  const found = recognised ?? recogniseBand(raster, index) ?? (isRaw ? recogniseExport(raster, index) : undefined);
  return found && !isDerived(raster, found.band, declared)
    ? meaningOfProduct(raster, index, found)
    : meaningAsDeclared(raster, index);
}

/** Values that files often use for no data without declaring it. */
export const COMMON_FILLS = [-9999, -32768, 65535, -28672, -999, -32767, 32767, -99999, -99].concat(
  [-99.9, -99.99, -999.9, -9999.9].flatMap((fill) => [fill, Math.fround(fill)]),
);
export const HUGE_FILL = 1e37;

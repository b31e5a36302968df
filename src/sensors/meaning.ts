import { dateInName, type IsoDate, parseDate } from "./dates.ts";
import type { BandName } from "./products.ts";
import { isQuantity, QUANTITIES, type Quantity } from "./quantities.ts";
import { recognise } from "./recognise.ts";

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
}

/** Whether earth-agent wrote the file. Its name may still be that of the product it came from. */
export function isOwnOutput({ metadata }: Pick<Described, "metadata">): boolean {
  return RECORDED.format in metadata;
}

export function dateOf(raster: Described): IsoDate | undefined {
  const recorded = parseDate(raster.metadata[RECORDED.date] ?? "");
  return recorded ?? dateInName(raster.path) ?? dateInName(recognise(raster.path)?.scene ?? "");
}

function normalUnit(unit: string | undefined): string | undefined {
  if (/^(k|kelvins?)$/i.test(unit ?? "")) return "K";
  if (/^(\[?c\]?|°c|deg(rees?)?[ _]?c(elsius)?|celsius)$/i.test(unit ?? "")) return "°C";
  return /^(none|n\/a|unknown)$/i.test(unit ?? "") ? undefined : unit;
}

/** Scale, fill, quantity and unit of a band: what the file declares, and failing that what its product defines. */
export function meaningOf(raster: Described, index: number): Meaning {
  const { scale = 1, offset = 0, unit, metadata = {} } = raster.bands[index] ?? {};
  const integer = raster.layout.format !== "float";
  const declared = scale !== 1 || offset !== 0;
  const own = isOwnOutput(raster);
  const found = own || raster.bands.length > 1 ? undefined : recognise(raster.path);
  const derived = found?.band.scale !== undefined && raster.layout.bits < 16 && !found.band.byte;
  if (!found || derived) {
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
  // Someone who converted the product to Celsius and said so is believed.
  const told = normalUnit(unit) === "°C" ? "°C" : productUnit;
  if (!integer) return { ...facts, unit: told, scale, offset, scaledBy: declared ? "file" : "none" };
  // MOD13 states its scale as a divisor, 10000, and converters copy that into the multiplier's place.
  const inverted = band.scale !== undefined && Math.abs(scale * band.scale - 1) < 1e-6;
  if (declared && !inverted) return { ...facts, unit: told, scale, offset, fill: band.fill, scaledBy: "file" };
  return {
    ...facts,
    unit: productUnit,
    scale: band.scale ?? 1,
    offset: band.offset ?? 0,
    fill: band.fill,
    scaledBy: "product",
  };
}

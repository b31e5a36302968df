import type { DeclaredBand } from "../declared.ts";
import type { Layout } from "../types.ts";
import { numberAttributes, textAttribute, type Variable } from "./variable.ts";

export interface Packing extends Pick<Layout, "format" | "invalid"> {
  readonly band: DeclaredBand;
}

/** What NetCDF leaves where nothing was written. Bytes have no such value. */
const DEFAULT_FILLS: Record<string, number> = {
  int16: -32767,
  uint16: 65535,
  int32: -2147483647,
  uint32: 4294967295,
  float32: 9.969209968386869e36,
  float64: 9.969209968386869e36,
};

/** In kelvin. No range of temperatures ends below this, and no range of their errors starts above it. */
const TOO_COLD = 150;

type Packed = Pick<Variable, "format" | "bits" | "attributes" | "floatAttributes">;

const NO_UNIT =
  /^(|1|-|none|n\/?a|no.?units?|unitless|dimensionless|.*(class|flag|categor|code|bit|index|enum|type|mask).*)$/i;

/** Beside a scale or a unit, `flag_values` are codes for land, cloud and the like. Otherwise they are the classes. */
function isMeasurement(variable: Packed, scaled: boolean, unit: string): boolean {
  const name = textAttribute(variable, "standard_name");
  if (/flag|_type$|_mask$/.test(name) || "flag_masks" in variable.attributes) return false;
  return scaled || !NO_UNIT.test(unit) || name.endsWith("_fraction");
}

function classesOf(variable: Packed): Record<string, string> | undefined {
  const [codes, names] = [numberAttributes(variable, "flag_values"), textAttribute(variable, "flag_meanings")];
  return codes.length > 0 && names ? { flag_values: codes.join(" "), flag_meanings: names } : undefined;
}

/** Scale, offset, sign and missing values, as the CF conventions define them. */
export function packingOf(variable: Packed, isNetcdf: boolean): Packing {
  const { bits, floatAttributes } = variable;
  const numbers = (...names: string[]): number[] => names.flatMap((name) => numberAttributes(variable, name));
  const [[scale = 1], [offset = 0]] = [numbers("scale_factor", "ScaleFactor"), numbers("add_offset", "Offset")];
  const unsigned = variable.format === "int" && /^true$/i.test(textAttribute(variable, "_Unsigned"));
  const format = unsigned ? "uint" : variable.format;
  const asStored = (value: number): number =>
    format === "float" ? (bits === 32 ? Math.fround(value) : value) : unsigned && value < 0 ? value + 2 ** bits : value;
  const unit = textAttribute(variable, "units") || textAttribute(variable, "Units");
  const [lowest = 0, highest = 0] = numbers("valid_range", "valid_min", "valid_max");
  const isInKelvin = /^(k|kelvin|deg_?k)$/i.test(unit) && lowest > TOO_COLD && highest * scale + offset < TOO_COLD;
  const bound = (name: string, index: number): number | undefined => {
    const source = numbers("valid_range").length === 2 ? "valid_range" : name;
    const value = numbers(source)[source === name ? 0 : index];
    if (value === undefined) return undefined;
    // A range is in unpacked units if it is in floating point beside packed integers, or makes sense only so.
    const isUnpacked = format !== "float" && (isInKelvin || floatAttributes.includes(source));
    return isUnpacked ? Math.round((value - offset) / scale) : asStored(value);
  };
  const [low = Number.NEGATIVE_INFINITY, high = Number.POSITIVE_INFINITY] = [
    bound("valid_min", 0),
    bound("valid_max", 1),
  ];
  const [below, above] = low < high ? [low, high] : [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  const [least, most] = format === "int" ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const fits = (value: number): boolean =>
    format === "float" || (Number.isInteger(value) && value >= least && value <= most);
  const measured = isMeasurement(variable, scale !== 1 || offset !== 0, unit);
  const missing = numbers("_FillValue", "missing_value", "MissingValue", "_Fillvalue").map(asStored).filter(fits);
  // A flag for 0, such as "no snow", names a true value.
  const flags = measured ? numbers("flag_values").filter(Boolean).map(asStored).filter(fits) : [];
  const outside = format === "float" ? Number.NaN : [least, most].find((value) => value < below || value > above);
  const bounded = outside !== undefined && (Number.isFinite(below) || Number.isFinite(above));
  const unwritten = isNetcdf && !unsigned ? DEFAULT_FILLS[`${format}${bits}`] : undefined;
  const nodata = missing[0] ?? unwritten ?? flags[0] ?? (bounded ? outside : undefined);
  const values = [...missing, ...flags].filter((value) => !Object.is(value, nodata));
  return {
    format,
    band: { nodata, scale, offset, unit, metadata: measured ? undefined : classesOf(variable) },
    invalid: nodata !== undefined && (bounded || values.length > 0) ? { below, above, values, nodata } : undefined,
  };
}

import { isRecord, tryParseJson } from "../core/json.ts";
import { decodeTimes } from "../raster/arrays/times.ts";
import { dateInName, type IsoDate } from "./dates.ts";

// Dates that a file states in its metadata.

type Items = Readonly<Record<string, string>>;

/** TIFFTAG_DATETIME is not among them: it is when the file was written. */
const ACQUIRED =
  /^(date|time|datetime|acquisition.?(date|time|datetime)|date.?acquired|sensing.?time|product.?start.?time|rangebeginningdate|(nc_global#)?time_coverage_start|system.time_start)$/i;

/** Text that is nothing but an ISO date, of any year. Midnight is how most writers spell a whole day. */
export function isoDateIn(text: string): IsoDate | undefined {
  const [, date, clock] =
    /^(\d{4}-\d\d(?:-\d\d)?)(?:[T ](\d\d:\d\d(?::\d\d)?)[\d.]*(?:Z|\+00:?00)?)?$/.exec(text) ?? [];
  if (!date || Number.isNaN(Date.parse(date)) || !new Date(date).toISOString().startsWith(date)) return undefined;
  return clock && /[1-9]/.test(clock) ? `${date}T${clock.replace(/(?<=:\d\d):00$/, "")}` : date;
}

const atInstant = (milliseconds: number): IsoDate | undefined => isoDateIn(new Date(milliseconds).toJSON() ?? "");

export function dateInItems(items: Items): IsoDate | undefined {
  const [, value] = Object.entries(items).find(([key]) => ACQUIRED.test(key)) ?? [];
  if (!value) return undefined;
  // Earth Engine counts milliseconds.
  if (/^\d{12,13}$/.test(value) && !dateInName(value)) return atInstant(Number(value));
  return isoDateIn(value.trim()) ?? [dateInName(value.replaceAll("/", "-"))].find((date) => date?.length === 10);
}

/** What GDAL keeps of a band's time when it converts NetCDF or GRIB, or else a plain item. */
export function dateInBandItems(band: Items, file: Items): IsoDate | undefined {
  if (band.GRIB_VALID_TIME) return atInstant(1000 * Number.parseFloat(band.GRIB_VALID_TIME));
  const axis = ["time", "valid_time"].find((name) => band[`NETCDF_DIM_${name}`] && file[`${name}#units`]);
  if (!axis) return dateInItems(band);
  const value = Number(band[`NETCDF_DIM_${axis}`]);
  return isoDateIn(decodeTimes([value], file[`${axis}#units`] ?? "", file[`${axis}#calendar`] ?? "")?.[0] ?? "");
}

/** The times in the `.aux.json` of R's terra, which writes 00 for a month or a day that a step lacks. */
export function terraTimes(text: string): (IsoDate | undefined)[] {
  const content = tryParseJson(text);
  if (!isRecord(content) || !Array.isArray(content.time)) return [];
  const length = { years: 4, yearmonths: 7 }[String(content.timestep)];
  if (!length && !/^(days|seconds|undefined)$/.test(String(content.timestep))) return [];
  return content.time.map((time) => {
    const [, year = "", month = "", day = "", clock] =
      /^(\d{4})-(\d+)-(\d+)(?: (\d+:\d+:\d+))?/.exec(String(time)) ?? [];
    if (length === 4) return /^\d{4}(?!\d)/.exec(String(time))?.[0];
    // Some versions write no leading zeros, and New Year's Day as the first of a thirteenth month.
    const [inYear, number] = month === "13" ? [Number(year) + 1, "1"] : [year, month];
    const padded = `${inYear}-${number}-${day} ${clock ?? "0:0:0"}`.replace(/(?<!\d)\d(?!\d)/g, "0$&");
    return isoDateIn(padded.slice(0, length));
  });
}

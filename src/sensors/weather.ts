import type { Product, ProductBand } from "./products.ts";

function rain(id: string, unit: string, more: Partial<ProductBand> = {}): ProductBand {
  return { id, quantity: "precipitation", unit, ...more };
}

/** No month has had more rain, so a larger number is in millimetres. */
const MOST_METRES = 10;

const depth = (id: string, more: Partial<ProductBand>): ProductBand => rain(id, "m", { most: MOST_METRES, ...more });

/** By the short names of NetCDF downloads, with Earth Engine's as aliases. */
function era5(label: string, identifier: RegExp, caveat?: string): Product {
  const air = (id: string, alias: string): ProductBand => ({ id, alias, quantity: "air_temperature" });
  return {
    label,
    source: "ECMWF, ERA5 and ERA5-Land data documentation; the Earth Engine catalogue",
    identifier,
    bands: [
      air("d2m", "dewpoint_temperature_2m|dewpoint_2m_temperature|2m_dewpoint_temperature"),
      air("t2m_min", "temperature_2m_min|minimum_2m_air_temperature"),
      air("t2m_max", "temperature_2m_max|maximum_2m_air_temperature"),
      air("t2m", "temperature_2m|mean_2m_air_temperature|2m_temperature"),
      depth("total_precipitation_sum", {}),
      depth("total_precipitation_hourly", {}),
      depth("tp", { alias: "total_precipitation(?!_m(?:in|ax))", caveat }),
    ],
  };
}

const RUNNING_TOTAL =
  "ERA5-Land's hourly precipitation is a running total since 00 UTC, so the hours must not be added or averaged. A day's total is the value at 00:00 of the next day.";
const DAILY_MEAN =
  "In ERA5's monthly means, precipitation is the mean of one day. A month's total is that times its number of days.";

const imerg = (identifier: RegExp, band: ProductBand, sole?: string): Product => ({
  label: "IMERG precipitation",
  source: "NASA, IMERG Technical Documentation and IMERG GIS Documentation",
  identifier,
  sole,
  bands: [band],
});

/** The GeoTIFFs hold integers. Older ones mark a gap with 9999, which can also be a true value. */
const imergTiff = (identifier: RegExp, unit: string, scale: number): Product =>
  imerg(identifier, rain("precipitation", unit, { scale, fill: 29999 }), "precipitation");

const IMERG_FIELD = { alias: "precipitationCal", fill: Math.fround(-9999.9) };

export const WEATHER: readonly Product[] = [
  {
    label: "CHIRPS precipitation",
    source: "Climate Hazards Center, CHIRPS README; the Earth Engine catalogue",
    identifier: /(?<![a-z])chirps?(?![a-uw-z])/i,
    sole: "precipitation",
    // The GeoTIFFs do not declare it.
    bands: [rain("precipitation", "mm", { alias: "precip", fill: -9999 })],
  },
  imergTiff(/^3B-(?:HHR|DAY)-GIS.*IMERG.*\.total\.accum$|^3B-HHR-[EL].*IMERG.*\.(?:30min|3hr|[137]day)$/i, "mm", 0.1),
  imergTiff(/^3B-(?:HHR|DAY)-GIS.*IMERG.*\.total\.rate$/i, "mm/hr", 0.1),
  imergTiff(/^3B-MO-GIS.*IMERG.*\.total\.rate$/i, "mm/hr", 0.001),
  imerg(/3B-DAY[-.].*IMERG|IMERGD/i, rain("precipitation", "mm/day", IMERG_FIELD)),
  imerg(
    /3B-(?:HHR|MO)[-.].*IMERG|IMERG(?:HH|M(?![a-z])|_MONTHLY_V0|_V0)/i,
    rain("precipitation", "mm/hr", IMERG_FIELD),
  ),
  era5("ERA5 monthly means", /stream-moda|era5.*monthly[-_. ]?means/i, DAILY_MEAN),
  era5("ERA5-Land", /era5[-_. ]?land(?!.*(?:daily|monthly))/i, RUNNING_TOTAL),
  {
    ...era5("ERA5", /(?<![a-z])era5/i),
    telltale: /temperature_2m(?:_m(?:in|ax))?|total_precipitation_(?:sum|hourly)/i,
  },
];

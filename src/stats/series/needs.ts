// What the analyses of a series need of it. Their plans check the same, before any pixel is read.

/** Days that a series must span to tell a trend from the seasons. */
export const TREND_DAYS = 730;
export const FEWEST_IN_SEASON = 6;
export const FEWEST_YEARS = { SPI: 10, VCI: 3 } as const;

export const fewestForBreak = (harmonics: number): number => Math.max(20, 4 * harmonics + 8);

/** In the order of a season's results. */
export const SEASON_METRICS = ["start", "peak", "end", "length", "peak_value", "amplitude"] as const;
export const BREAK_METRICS = ["date", "size", "gain"] as const;

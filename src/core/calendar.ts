export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");

/** From 1, for a month's name or its short form. */
export function monthNumber(word: string): number {
  return MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(word.toLowerCase())) + 1;
}

export const DAY_MS = 86_400_000;

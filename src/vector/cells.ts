import { monthNumber } from "../core/calendar.ts";
import { quote } from "../core/json.ts";

export type Cell = string | number | null;

const MISSING = /^(|na|n\/a|nan|null|none|#n\/a|#[a-z/0]+[!?]|-|–)$/i;
const WITH_POINT = /^[-+]?((\d+|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const WITH_COMMA = /^[-+]?((\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?|,\d+)(e[-+]?\d+)?$/i;
/** Such as a postcode or a census tract, which a number would change. */
const IDENTIFIER = /^(0\d+|\d{16,})$/;

function numberOf(cell: string, decimalComma: boolean): number | undefined {
  const text = cell
    .normalize("NFKC")
    .replace("−", "-")
    .replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
  if (!(decimalComma ? WITH_COMMA : WITH_POINT).test(text)) return undefined;
  return Number(text.replace(decimalComma ? /[^\d,e+-]/gi : /[^\d.e+-]/gi, "").replace(",", "."));
}

function isoDate(year: number, month: number, day: number): string | undefined {
  // Two-digit years turn over where POSIX has them do so.
  const date = new Date(Date.UTC(year < 100 ? year + (year < 69 ? 2000 : 1900) : year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

function dateOf(cell: string, dayFirst: boolean): string | undefined {
  const [, day = cell, hour, rest = ""] =
    /^(.+?)[T ](\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)$/.exec(cell) ?? [];
  const time = hour && /[1-9]/.test(hour + rest) ? `T${hour.padStart(2, "0")}${rest}` : "";
  const words = day.replace(/(?<=\d)(st|nd|rd|th)\b/i, "").split(/[-/.,\s]+/);
  const named = words.findIndex((word) => /^[a-z]{3,9}$/i.test(word));
  const parts = words.map((word, index) =>
    index === named ? monthNumber(word.slice(0, 3)) : /^\d{1,4}$/.test(word) ? Number(word) : Number.NaN,
  );
  const [a = 0, b = 0, c = 0] = parts;
  const yearFirst = /^\d{4}$/.test(words[0] ?? "");
  if (parts.length !== 3 || parts.some(Number.isNaN) || !(yearFirst || /^(\d\d){1,2}$/.test(words[2] ?? "")))
    return undefined;
  const date = yearFirst
    ? isoDate(a, b, c)
    : named === 1 || (named < 0 && dayFirst)
      ? isoDate(c, b, a)
      : isoDate(c, a, b);
  return date && date + time;
}

/** A spreadsheet's count of days, for the years 1954 to 2064. */
function fromSerial(cell: string): string | undefined {
  return /^[2-5]\d{4}$/.test(cell)
    ? new Date(Date.UTC(1899, 11, 30 + Number(cell))).toISOString().slice(0, 10)
    : undefined;
}

type Reading = readonly Cell[] | undefined;

/** The column as one convention reads it, unless some cell does not fit. */
function readAll(cells: readonly string[], read: (cell: string) => Cell | undefined): Reading {
  const values: Cell[] = [];
  for (const cell of cells) {
    const value = MISSING.test(cell) ? null : read(cell);
    if (value === undefined) return undefined;
    values.push(value);
  }
  return values;
}

/** The convention that some column can only be read by, if no other column needs the opposite. */
function evidence(readings: readonly (readonly [Reading, Reading])[]): boolean | undefined {
  const [no, yes] = [readings.some(([a, b]) => a && !b), readings.some(([a, b]) => b && !a)];
  return no === yes ? undefined : yes;
}

/** Gives each column its type. One column's spelling settles another's, since a file is saved in one locale. */
export function typedColumns(
  cells: ReadonlyMap<string, readonly string[]>,
  delimiter: string,
  told: { readonly dayFirst?: boolean; readonly decimalComma?: boolean },
): { columns: Map<string, readonly Cell[]>; doubts: Map<string, string> } {
  const both = (read: (cell: string, other: boolean) => Cell | undefined): [Reading, Reading][] =>
    [...cells.values()].map((column) => [
      readAll(column, (cell) => read(cell, false)),
      readAll(column, (cell) => read(cell, true)),
    ]);
  const [numbers, dates] = [both(numberOf), both(dateOf)];
  const all = [...cells.values()].flat();
  // "1.234" is a plain decimal unless semicolons hint otherwise, and dates with dots always start with the day.
  const plain = delimiter !== ";" && !all.some((cell) => /^[-+−]?\d+,\d{3}$/.test(cell)) ? false : undefined;
  const dotted = all.some((cell) => /^\d\d?\.\d\d?\.\d{4}/.test(cell)) || undefined;
  const kinds = [
    { readings: numbers, choice: told.decimalComma ?? evidence(numbers) ?? plain, setting: "decimal_comma" },
    { readings: dates, choice: told.dayFirst ?? evidence(dates) ?? dotted, setting: "day_first" },
  ];
  const [columns, doubts] = [new Map<string, readonly Cell[]>(), new Map<string, string>()];
  for (const [index, [name, column]] of [...cells].entries()) {
    columns.set(
      name,
      column.map((cell) => cell || null),
    );
    const serials = /(^|[ _])date$/i.test(name) && readAll(column, fromSerial);
    if (serials) columns.set(name, serials);
    const kind = kinds.find(({ readings }) => readings[index]?.some(Boolean));
    if (serials || !kind || column.some((cell) => IDENTIFIER.test(cell))) continue;
    const [a, b] = kind.readings[index] ?? [];
    const differs = a && b && kind.choice === undefined ? a.findIndex((value, row) => value !== b[row]) : -1;
    if (differs < 0) columns.set(name, (kind.choice ? (b ?? a) : (a ?? b)) ?? []);
    else doubts.set(name, `${quote(column[differs])} may be ${a?.[differs]} or ${b?.[differs]} (${kind.setting}).`);
  }
  return { columns, doubts };
}

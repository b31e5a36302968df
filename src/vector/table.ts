import { LON_LAT } from "../core/crs.ts";
import { badArgument, EarthAgentError, messageOf } from "../core/errors.ts";
import { type JsonObject, quote } from "../core/json.ts";
import { requireWithin } from "../core/limits.ts";
import { countMatches, listSome } from "../core/text.ts";
import { type Cell, typedColumns } from "./cells.ts";
import { fitsLonLat } from "./geojson.ts";
import { damaged, type Feature, type VectorLayer } from "./types.ts";

export interface Table {
  readonly columns: ReadonlyMap<string, readonly Cell[]>;
  /** What could be read in two ways, by column. Such a column is left as text. */
  readonly doubts: ReadonlyMap<string, string>;
}

export interface TableOptions {
  readonly dayFirst?: boolean;
  readonly decimalComma?: boolean;
}

/** In a tie the first wins, since commas also occur inside numbers. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLED_ROWS = 200;

const filledCells = (row: readonly string[]): number => row.filter(Boolean).length;

/** The commonest width of more than one cell, and the share of the rows that have it. */
function regularity(rows: readonly string[][]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { length } of rows) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width = 1, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, share: count / Math.max(1, rows.length) };
}

const looksLikeData = (cell: string): boolean => /^[-+−]?[\d.,/:\s-]*\d$/.test(cell);

/** The header is the first row that is about as full as the rows after it; titles and notes come before. */
function headerIndex(rows: readonly string[][]): number {
  const fullest = Math.max(...rows.slice(0, SAMPLED_ROWS).map(filledCells));
  const { width } = regularity(rows.slice(0, SAMPLED_ROWS));
  const fits = (row: readonly string[]): boolean => filledCells(row) >= Math.min(fullest, Math.max(2, fullest / 2));
  const whole = rows.findIndex((row) => row.length >= width && fits(row));
  return Math.max(0, whole);
}

function requireFewCells(path: string, count: number): void {
  requireWithin("tableCells", count, `The number of cells in ${path}`, "Keep only the rows and columns that you need.");
}

async function splitRows(path: string, text: string): Promise<{ rows: string[][]; delimiter: string }> {
  const { parse } = await import("csv-parse/sync");
  const [hint = "", declared] = /^"?sep=(.)"?\r?\n/i.exec(text) ?? [];
  const split = (delimiter: string, to?: number): string[][] =>
    parse(text.slice(hint.length), {
      delimiter,
      to,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== "\t",
    })
      .map((row) => row.map((cell) => cell.trim()))
      .filter((row) => filledCells(row) > 0 && !(row[0]?.startsWith("# ") && filledCells(row) === 1));
  const score = (delimiter: string): number => {
    try {
      const rows = split(delimiter, SAMPLED_ROWS);
      // Decimal commas split the rows of one column, but not its name.
      return rows[headerIndex(rows)]?.every(looksLikeData) ? 0 : regularity(rows).share;
    } catch {
      return 0;
    }
  };
  const [best] = DELIMITERS.map((delimiter) => ({ delimiter, score: score(delimiter) })).sort(
    (a, b) => b.score - a.score,
  );
  const delimiter = declared ?? (best?.score ? best.delimiter : ";");
  const ends = new RegExp(`\\u{${delimiter.codePointAt(0)?.toString(16)}}|\r\n?|\n`, "gu");
  requireFewCells(path, countMatches(text, ends));
  return { rows: split(delimiter), delimiter };
}

/** Reads delimited text as people save it. Numbers become numbers, dates ISO text, and empty cells null. */
export async function parseTable(path: string, text: string, options: TableOptions = {}): Promise<Table> {
  const { rows, delimiter } = await splitRows(path, text).catch((error: unknown) => {
    throw error instanceof EarthAgentError ? error : damaged(path, messageOf(error));
  });
  const start = headerIndex(rows);
  const [header = [], ...body] = rows.slice(start);
  // Neither a row of units nor one of totals is an observation.
  if (body.length > 1 && body[0]?.every((cell) => /^(|-|\[.*\]|\(\D.*\))$/.test(cell))) body.shift();
  if (/^(grand )?(total|sum|summe|gesamt):?$/i.test(body.at(-1)?.find(Boolean) ?? "")) body.pop();
  if (body.length === 0)
    throw new EarthAgentError("no_data", `${path} holds no rows.`, "Give a header and at least one row.");
  if (header.every(looksLikeData))
    throw badArgument(`${path} has no header row.`, "Put the columns' names in its first row.");
  const long = body.find((row) => row.slice(header.length).some(Boolean));
  if (long) {
    const problem = `${path} has a row with more cells than its header: ${quote(long.join(delimiter))}.`;
    throw badArgument(problem, `Put quotes around cells that hold ${quote(delimiter)}.`);
  }
  requireFewCells(path, header.length * body.length);
  const cells = new Map<string, string[]>();
  for (const [index, name] of header.entries()) {
    const values = body.map((row) => row[index] ?? "");
    if (name || values.some(Boolean))
      cells.set(name && !cells.has(name) ? name : `${name || "column"}_${index + 1}`, values);
  }
  return typedColumns(cells, delimiter, options);
}

export function rowsOf({ columns }: Table): Record<string, Cell | undefined>[] {
  const [first = []] = columns.values();
  return first.map((_, row) => Object.fromEntries([...columns].map(([name, cells]) => [name, cells[row]])));
}

const AXES = [
  [/^(decimal)?(lon|long|lng|longitude)(dd|deg|degrees)?$/, /^(decimal)?(lat|latitude)(dd|deg|degrees)?$/],
  [/^(point)?(x|easting|east)(coord|m)?$/, /^(point)?(y|northing|north)(coord|m)?$/],
];

/** One point a row. A row without coordinates is a feature without a geometry. */
export function pointsOf(path: string, { columns, doubts }: Table): VectorLayer {
  const names = [...columns.keys()];
  const find = (pattern: RegExp): string | undefined =>
    names.find((name) => pattern.test(name.toLowerCase().replace(/[^a-z]/g, "")));
  const kind = AXES.findIndex((axes) => axes.every(find));
  const [xs, ys] = (AXES[kind] ?? []).map((pattern) => {
    const name = find(pattern) ?? "";
    const text = columns.get(name)?.find((cell) => typeof cell === "string" && !/^-?[\d.]+$/.test(cell));
    if (text === undefined) return columns.get(name);
    const problem = doubts.get(name) ?? `${quote(text)} is not a number.`;
    throw badArgument(`${path}, column ${name}: ${problem}`, "Write coordinates as decimal numbers, such as -34.85.");
  });
  if (!xs || !ys)
    throw badArgument(
      `${path} has no coordinates among its columns: ${listSome(names, 12)}.`,
      "Name them lon and lat, or x and y.",
    );
  const features = xs.map((x, row): Feature => {
    const y = ys[row] ?? null;
    const properties = Object.fromEntries(names.map((name) => [name, columns.get(name)?.[row] ?? null]));
    return { polygons: [], paths: x === null || y === null ? [] : [[[Number(x), Number(y)]]], properties };
  });
  return { path, features, crs: kind === 0 && fitsLonLat(features) ? LON_LAT : null };
}

/** RFC 4180 text, with the mark by which spreadsheets know UTF-8. Text that starts like a formula stays text in them. */
export async function formatCsv(rows: readonly JsonObject[]): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [names, ...rows.map((row) => names.map((name) => (Object.hasOwn(row, name) ? row[name] : null)))];
  const cast = { boolean: String, string: (text: string) => (/^[=+\-@\t\r]/.test(text) ? `'${text}` : text) };
  return stringify(lines, { bom: true, record_delimiter: "windows", quoted_match: /[;\t\r\n]/, cast });
}

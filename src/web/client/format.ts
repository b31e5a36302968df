export function number(value: number, digits = 6): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}

export function unitSuffix(unit: string | undefined): string {
  return unit && unit !== "1" ? ` ${unit}` : "";
}

export function duration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function baseName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** Any value on one line, with numbers rounded and absolute paths cut to their names. */
export function inline(value: unknown): string {
  if (typeof value === "number") return number(value, 7);
  if (typeof value === "string") return /^(\/|[a-z]:\\)/i.test(value) ? baseName(value) : value;
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (value === null || value === undefined) return "no data";
  if (typeof value !== "object") return String(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${key}: ${inline(item)}`)
    .join(", ")}}`;
}

/** A sentence names an area by the file that holds its shape. */
export function withAreaNamed(text: string): string {
  return text.replace(/the zones of \.area-\w+\.geojson/g, "the chosen area");
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export const labelOf = ({ date, name }: { date?: string; name: string }): string => date ?? baseName(name);

export const isRow = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

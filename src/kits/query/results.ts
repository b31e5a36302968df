import type { Json, JsonObject } from "../../core/json.ts";
import { toJson } from "../../core/json.ts";
import type { QueryPlan } from "../../query/query.ts";
import type { Cell, Numbers, Slice } from "../../query/values.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import { covers } from "../../sensors/stamps.ts";
import type { Label, Part } from "../../toolbox/declare/outcome.ts";
import { zoneColumns } from "../../vector/zones.ts";

// A query's numbers as a tool's result.

/** A part with more numbers than this would swell every record. */
const MOST_PART_CELLS = 10_000;

interface Placed {
  readonly cell: Cell;
  readonly time?: Stamp;
  readonly zone?: Json;
}

/** Of the times that have been computed. */
function cellsOf({ slices, zones }: Numbers): Placed[] {
  return slices.flatMap(
    ({ time, content }) => content.known?.map((cell, at) => ({ cell, time, zone: zones?.names[at] })) ?? [],
  );
}

function labelOf({ cell, time: own, zone }: Placed, value: Numbers): Label {
  const time = own ?? cell.found?.time;
  return {
    file: cell.file ?? value.zones?.file ?? "",
    date: time?.date,
    period: time && time.label !== time.date ? time.label : undefined,
    zone: zone ?? cell.found?.zone,
    valid: cell.valid,
    share: cell.total === undefined ? undefined : (cell.valid ?? 0) / cell.total || 0,
  };
}

function itemOf({ value, found }: Cell): { label?: Json; value: number } {
  return found ? { label: found.time?.label ?? found.zone ?? null, value } : { value };
}

/** A number, a label and its value, a list with labels, or rows of date, zone and value. */
export function shapeOf(value: Numbers): Part {
  const cells = cellsOf(value);
  const { unit, quantity } = value.measure;
  const isSeries = value.slices.length > 1;
  const items = cells.map(({ cell, time, zone }) => {
    if (isSeries && value.zones)
      return { date: time?.label, ...zoneColumns(zone, value.zones.field), value: cell.value };
    return cell.found ? itemOf(cell) : cell.value;
  });
  const labels = cells.map((placed) => labelOf(placed, value));
  if (isSeries || value.zones) return { value: toJson(items), unit, quantity, labels };
  const [label] = labels;
  return {
    value: toJson(items[0]),
    unit,
    quantity,
    label: label && (label.file || label.date || label.zone !== undefined) ? label : undefined,
  };
}

export function rowsOfNumbers(value: Numbers): JsonObject[] {
  return cellsOf(value).map((placed) => {
    const { cell, time, zone } = placed;
    const { share } = labelOf(placed, value);
    const interval = cell.interval?.();
    return toJson({
      date: time?.label,
      ...zoneColumns(zone, value.zones?.field),
      ...itemOf(cell),
      unit: value.measure.unit,
      p_value: cell.p,
      ...(interval && { ci95_low: interval.low, ci95_high: interval.high, dates: interval.dates.join(" and ") }),
      valid_share: share,
    }) as JsonObject;
  });
}

export function pValuesOf(value: Numbers): Json | undefined {
  const all = cellsOf(value).map(({ cell }) => cell.p);
  return all.includes(undefined) ? undefined : toJson(value.zones ? all : all[0]);
}

/** The named numbers, those among which an extreme was found, and the series that reducing space gave. */
export function partsOfPlan({ value: result, named, reduced, ranked }: QueryPlan): Record<string, Part> | undefined {
  const isNamed = new Set(named.values());
  const series = [...ranked, ...reduced].filter(
    ({ value }) => !isNamed.has(value) && value !== result && (value.slices.length > 1 || value.zones),
  );
  const parts = [...series.map(({ text, value }) => [text, value] as const), ...named].flatMap(([name, value]) => {
    if (value.axis === "space" || value.measure.literal !== undefined) return [];
    const { length } = cellsOf(value);
    return length > 0 && length <= MOST_PART_CELLS ? [[name, shapeOf(value)] as const] : [];
  });
  return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}

/** A query for the raster behind the numbers: that of the time which was found, or else the one with most valid pixels. */
export function mapOf({ query, value: result, reduced, isOfDataFolders }: QueryPlan): string | undefined {
  const first = reduced.find(({ value }) => cellsOf(value).length > 0);
  if (!first || !isOfDataFolders || result.axis === "space" || query.source.includes("$")) return undefined;
  const found = cellsOf(result)[0]?.cell.found?.time;
  const validAt = ({ content }: Slice<Cell[]>): number =>
    content.known?.reduce((sum, { valid = 0 }) => sum + valid, 0) ?? -1;
  const within = first.value.slices.filter(({ time }) => found && time && covers(found, time));
  const { time } = (within.length > 0 ? within : first.value.slices).reduce((best, slice) =>
    validAt(slice) > validAt(best) ? slice : best,
  );
  return `${query.preamble}${first.subject}${time && first.value.slices.length > 1 ? `.during("${time.label}")` : ""}`;
}

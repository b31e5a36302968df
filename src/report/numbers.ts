// The lists of numbers that a step holds, with words for what they are.

import { asList, isRecord, type JsonObject } from "../core/json.ts";
import { parseQuery } from "../query/parse.ts";
import { type Labelled, nameOfMeasure } from "../render/figure.ts";
import type { Series } from "../render/series.ts";
import { type Column, columnOf } from "../render/table-column.ts";
import type { Label, Part, QueryFacts } from "../toolbox/declare/outcome.ts";
import type { GoodStep } from "./story.ts";

/** Several numbers that a step gave, or that its query computed on the way. */
export interface Numbers extends Labelled, Pick<Series, "values" | "intervals"> {
  readonly step: GoodStep;
  /** How later steps refer to them, or their name in the query. */
  readonly name: string;
  /** Such as "NDVI" or "Share of the area". */
  readonly label: string;
  /** The part of the query that gave them. */
  readonly text?: string;
  /** The periods and places that it selects, such as "summer 2018". */
  readonly selection?: string;
  readonly labels: readonly Label[];
}

const REDUCTIONS = { share: "Share of the area", area: "Area", count: "Count" };

export function expressionOf({ tool, args, finished }: GoodStep): string {
  const { expression } = finished.resolved ?? (isRecord(args) ? args : {});
  return tool === "query" && typeof expression === "string" ? expression : "";
}

/** The text of a query's result, or of one of its parts. */
function textOf(expression: string, part?: string): string {
  const { definitions, preamble } = parseQuery(expression);
  if (part === undefined) return expression.slice(preamble.length);
  const [, term] = definitions.findLast(([name]) => name === part) ?? [];
  return term ? expression.slice(term.kind === "method" ? term.subjectSpan.from : term.from, term.to) : part;
}

function labelOf({ quantity }: Labelled, text = ""): string {
  const [, reduction] = Object.entries(REDUCTIONS).find(([name]) => text.includes(`.${name}(`)) ?? [];
  const variable = /^\w+(?=\.)/.exec(text)?.[0];
  const named = quantity === "spectral_index" ? variable?.toUpperCase() : nameOfMeasure({ quantity });
  return reduction ?? named ?? variable ?? "Result";
}

function selectionIn(text: string): string {
  const found = text.matchAll(/\.(?:during|of)\(([^()]*)\)|\.within\(zones\([^()]*\), *([^()]*)\)/g);
  return Array.from(found, ([, period, zone]) => period?.replace(/, */, " to ") ?? zone)
    .join(", ")
    .replace(/["']/g, "");
}

function numbersIn(
  step: GoodStep,
  { value, labels = [], unit, quantity, intervals }: Part & Pick<QueryFacts, "intervals">,
  part?: string,
): Numbers[] {
  const items = asList(value).map((item) => (isRecord(item) && "zone" in item ? item.value : item));
  const values = items.filter((item) => item === null || typeof item === "number");
  const isNumeric = values.length === items.length && values.some((item) => item !== null);
  if (!isNumeric || values.length < 2 || values.length !== labels.length) return [];
  const text = expressionOf(step) ? textOf(expressionOf(step), part) : undefined;
  const words = {
    name: part ?? `$${step.id}`,
    label: labelOf({ quantity }, text),
    text,
    selection: text && selectionIn(text),
  };
  return [
    {
      step,
      ...words,
      values,
      labels,
      unit,
      quantity,
      intervals: intervals?.length === values.length ? intervals : undefined,
    },
  ];
}

export function numbersOf(step: GoodStep): Numbers[] {
  const { outcome } = step.finished;
  const own = numbersIn(step, outcome);
  return own.length > 0
    ? own
    : Object.entries(outcome.parts ?? {}).flatMap(([name, part]) => numbersIn(step, part, name));
}

export function rowsOf({ finished: { outcome } }: GoodStep): JsonObject[] {
  const rows = isRecord(outcome.value) ? outcome.value.classes : outcome.value;
  return Array.isArray(rows) && rows.every(isRecord) ? (rows as JsonObject[]) : [];
}

/** The areas of classes, by their names where they have some. */
function classAreas(rows: readonly JsonObject[]): Column & Pick<Series, "intervals"> {
  const named = rows.map((row) => ({ class: row.name ?? row.class ?? null, area: row.area_km2 ?? null }));
  const intervals = rows.map(({ area_km2: area, area_ci95_km2: half }) =>
    typeof area === "number" && typeof half === "number" ? { low: area - half, high: area + half } : undefined,
  );
  return { ...columnOf(named, "area", {}), unit: "km²", intervals };
}

/** The column that stands for a table: the means of zones, the areas of classes, or the area of a mask in each zone. */
export function columnOfTable(
  step: GoodStep,
): (Column & Pick<Series, "intervals"> & { by: "zone" | "class" }) | undefined {
  const rows = rowsOf(step);
  const has = (field: string): boolean => rows.length > 1 && rows.every((row) => field in row);
  if (has("zone") && has("mean")) return { ...columnOf(rows, "mean", step.finished.outcome), by: "zone" };
  if (!has("class") || !has("area_km2")) return undefined;
  if (!has("zone")) return { ...classAreas(rows), by: "class" };
  if (!rows.every((row) => row.class === null || row.class === 0 || row.class === 1)) return undefined;
  // A zone's last row is that of its highest class.
  const last = new Map(rows.map((row) => [JSON.stringify(row.zone), row]));
  const areas = [...last.values()].map(({ zone = null, area_km2 = null, ...row }) => ({
    zone,
    area: row.class === 0 ? 0 : area_km2,
  }));
  return { ...columnOf(areas, "area", {}), label: "Area of the mask", unit: "km²", by: "zone" };
}

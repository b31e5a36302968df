import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { asList, isRecord, type JsonObject } from "../core/json.ts";
import { drawBars, drawLines } from "../render/chart.ts";
import { type Figure, nameOfMeasure } from "../render/figure.ts";
import type { Series } from "../render/series.ts";
import { distinctDates, namesOf, seriesByZone } from "../render/series.ts";
import { type Column, columnOf, nameOfKey } from "../render/table-column.ts";
import type { Annotation, Label, Part } from "../toolbox/declare/outcome.ts";
import type { GoodStep } from "./story.ts";

export interface Drawn {
  readonly figure: Figure;
  /** The steps that it shows. */
  readonly steps: readonly string[];
  readonly remark?: string;
}

const MOST_SERIES = 4;
const MOST_ZONES = 12;

/** The means of a step that gave a table of zones. */
export function zoneMeans({ finished: { outcome } }: GoodStep): Column | undefined {
  const { value } = outcome;
  const isTable =
    Array.isArray(value) && value.length > 1 && value.every((row) => isRecord(row) && "zone" in row && "mean" in row);
  return isTable ? columnOf(value as JsonObject[], "mean", outcome) : undefined;
}

/** Several numbers that a step gave, or that its query computed on the way. */
interface Numbers extends Annotation {
  readonly step: GoodStep;
  /** How later steps refer to them, or their name in the query. */
  readonly name: string;
  readonly values: Series["values"];
  readonly labels: readonly Label[];
}

function numbersIn(step: GoodStep, name: string, { value, labels = [], unit, quantity }: Part): Numbers[] {
  const values = asList(value).map((item) => (isRecord(item) && "zone" in item ? item.value : item));
  const isNumeric =
    values.every((item) => item === null || typeof item === "number") && values.some((item) => item !== null);
  return isNumeric && values.length > 1 && values.length === labels.length
    ? [{ step, name, values: values as Series["values"], labels, unit, quantity }]
    : [];
}

function numbersOf(step: GoodStep): Numbers[] {
  const { outcome } = step.finished;
  const own = numbersIn(step, `$${step.id}`, outcome);
  return own.length > 0
    ? own
    : Object.entries(outcome.parts ?? {}).flatMap(([name, part]) => numbersIn(step, name, part));
}

/** Only a line that the run fitted against the same dates is drawn, so that its slope is one of the run's results. */
function isFitted({ name, step }: Numbers, steps: readonly GoodStep[]): boolean {
  const expression = isRecord(step.args) ? String(step.args.expression) : "";
  return (
    expression.endsWith(`${name}.trend()`) ||
    steps.some(
      ({ tool, args }) =>
        tool === "compute_linear_trend" && isRecord(args) && args.y === name && args.x === `${name}.years`,
    )
  );
}

/** A chart of the first of some steps that has zones or a series. Dated series that one tool gave share it. */
export async function keyChart(steps: readonly GoodStep[]): Promise<Drawn[]> {
  const step = steps.find((candidate) => zoneMeans(candidate) ?? numbersOf(candidate)[0]);
  if (!step) return [];
  const column = zoneMeans(step);
  const [numbers] = numbersOf(step);
  const { quantity, unit, labels = [] } = numbers ?? step.finished.outcome;
  const name = column?.label ?? nameOfMeasure({ quantity }) ?? "Result";
  const heading = (by: string): Parameters<typeof drawLines>[1] => ({
    quantity,
    unit,
    title: `${name}, by ${by}`,
    subtitle: `From ${step.tool}`,
  });
  const { values } = present(column ?? numbers);
  const byZone = numbers && seriesByZone(values, labels);
  if (byZone)
    return [
      {
        figure: await drawLines(byZone.slice(0, MOST_ZONES), heading("zone and date")),
        steps: [step.id],
        remark: byZone.length > MOST_ZONES ? `The first ${MOST_ZONES} of ${byZone.length} zones.` : undefined,
      },
    ];
  if (column || !distinctDates(labels)) {
    const by = column || labels[0]?.zone !== undefined ? "zone" : "file";
    return [
      {
        figure: await drawBars(column?.keys.map(nameOfKey) ?? namesOf(labels), [{ name, values }], heading(by)),
        steps: [step.id],
      },
    ];
  }
  const alike = steps
    .filter(({ tool }) => tool === step.tool)
    .flatMap((other) => numbersOf(other).reverse())
    .filter((other) => other.unit === unit && other.quantity === quantity && distinctDates(other.labels))
    .slice(0, MOST_SERIES)
    .reverse();
  const all = alike.map((each) => ({ ...each, dates: distinctDates(each.labels) }));
  const figure = await drawLines(
    all,
    heading("date"),
    alike.every((each) => isFitted(each, steps)),
  );
  return [{ figure, steps: unique(alike.map((each) => each.step.id)) }];
}

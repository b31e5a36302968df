import { basename } from "node:path";
import { present } from "../core/errors.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import { drawBars, drawLines } from "../render/chart.ts";
import { type Figure, nameOfMeasure } from "../render/figure.ts";
import type { Series } from "../render/series.ts";
import { distinctDates } from "../render/series.ts";
import { type Column, columnOf, nameOfKey } from "../render/table-column.ts";
import type { GoodStep } from "./story.ts";

export interface Drawn {
  readonly figure: Figure;
  /** The steps that it shows. */
  readonly steps: readonly string[];
  readonly remark?: string;
}

const MOST_SERIES = 4;

/** The means of a step that gave a table of zones. */
export function zoneMeans({ finished: { outcome } }: GoodStep): Column | undefined {
  const { value } = outcome;
  const isTable =
    Array.isArray(value) && value.length > 1 && value.every((row) => isRecord(row) && "zone" in row && "mean" in row);
  return isTable ? columnOf(value as JsonObject[], "mean", outcome) : undefined;
}

/** A step's numbers, where it has one for each of several files. */
function seriesOf({ id, finished: { outcome } }: GoodStep): Series | undefined {
  const { value, labels = [] } = outcome;
  if (!Array.isArray(value) || value.length < 2 || value.length !== labels.length) return undefined;
  const isNumeric =
    value.every((item) => item === null || typeof item === "number") && value.some((item) => item !== null);
  return isNumeric ? { name: `$${id}`, values: value as Series["values"], dates: distinctDates(labels) } : undefined;
}

/** Only a line that the run fitted against the same dates is drawn, so that its slope is one of the run's results. */
function isFitted({ name }: Series, steps: readonly GoodStep[]): boolean {
  return steps.some(
    ({ tool, args }) =>
      tool === "compute_linear_trend" && isRecord(args) && args.y === name && args.x === `${name}.years`,
  );
}

/** A chart of the first of some steps that has zones or a series. Dated series that one tool gave share it. */
export async function keyChart(steps: readonly GoodStep[]): Promise<Drawn[]> {
  const step = steps.find((candidate) => zoneMeans(candidate) ?? seriesOf(candidate));
  if (!step) return [];
  const { quantity, unit, labels = [] } = step.finished.outcome;
  const [column, series] = [zoneMeans(step), seriesOf(step)];
  const name = column?.label ?? nameOfMeasure({ quantity }) ?? "Result";
  const title = `${name}, by ${column ? "zone" : series?.dates ? "date" : "file"}`;
  const heading = { quantity, unit, title, subtitle: `From ${step.tool}` };
  if (!series?.dates) {
    const names = column?.keys.map(nameOfKey) ?? labels.map(({ file }) => basename(file));
    return [
      {
        figure: await drawBars(names, [{ name, values: present(column ?? series).values }], heading),
        steps: [step.id],
      },
    ];
  }
  const isAlike = (other: GoodStep): boolean =>
    other.tool === step.tool && other.finished.outcome.unit === unit && other.finished.outcome.quantity === quantity;
  const alike = steps
    .filter((other) => isAlike(other) && seriesOf(other)?.dates)
    .slice(0, MOST_SERIES)
    .reverse();
  const all = alike.flatMap((other) => seriesOf(other) ?? []);
  return [
    {
      figure: await drawLines(
        all,
        heading,
        all.every((each) => isFitted(each, steps)),
      ),
      steps: alike.map(({ id }) => id),
    },
  ];
}

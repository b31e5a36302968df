import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import { drawBars, drawLines } from "../render/chart.ts";
import type { Figure } from "../render/figure.ts";
import { distinctDates, namesOf, seriesByZone, spanOf } from "../render/series.ts";
import { nameOfKey } from "../render/table-column.ts";
import { columnOfTable, expressionOf, type Numbers, numbersOf } from "./numbers.ts";
import type { GoodStep } from "./story.ts";

export interface Drawn {
  readonly figure: Figure;
  /** The steps that it shows. */
  readonly steps: readonly string[];
  readonly remark?: string;
}

const MOST_SERIES = 8;
const MOST_ZONES = 12;

/** Only a line that the run fitted against the same dates is drawn, so that its slope is one of the run's results. */
function isFitted({ name, step }: Numbers, steps: readonly GoodStep[]): boolean {
  return (
    expressionOf(step).endsWith(`${name}.trend()`) ||
    steps.some(
      ({ tool, args }) =>
        tool === "compute_linear_trend" && isRecord(args) && args.y === name && args.x === `${name}.years`,
    )
  );
}

/** A chart of the first of some steps that has zones or a series. Dated series that one tool gave share it. */
export async function keyChart(steps: readonly GoodStep[]): Promise<Drawn[]> {
  const step = steps.find((candidate) => columnOfTable(candidate) ?? numbersOf(candidate)[0]);
  if (!step) return [];
  const column = columnOfTable(step);
  const [numbers] = numbersOf(step);
  const { quantity, unit, label: name, values } = present(column ?? numbers);
  const labels = numbers?.labels ?? [];
  const heading = (by: string): Parameters<typeof drawLines>[1] => ({
    quantity,
    unit,
    measure: name,
    title: `${name}, by ${by}`,
    subtitle: numbers?.text ?? `From ${step.tool}`,
  });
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
    const by = column?.by ?? (labels[0]?.zone === undefined ? "file" : "zone");
    return [
      {
        figure: await drawBars(
          column?.keys.map(nameOfKey) ?? namesOf(labels),
          [{ name, values, intervals: (column ?? numbers)?.intervals }],
          heading(by),
        ),
        steps: [step.id],
      },
    ];
  }
  const alike = steps
    .filter(({ tool }) => tool === step.tool)
    .flatMap((other) => numbersOf(other).reverse())
    .filter((other) => other.unit === unit && other.label === name && distinctDates(other.labels))
    .slice(0, MOST_SERIES)
    .reverse();
  const all = alike.map((each) => {
    const dates = present(distinctDates(each.labels));
    const isOwn = alike.filter(({ selection }) => selection === each.selection).length === 1;
    return {
      ...each,
      dates,
      name: (isOwn && each.selection) || (each.name.startsWith("$") ? spanOf(dates) : each.name),
    };
  });
  const figure = await drawLines(
    all,
    { ...heading("date"), ...(all.length > 1 && { subtitle: undefined }) },
    alike.every((each) => isFitted(each, steps)),
  );
  return [{ figure, steps: unique(alike.map((each) => each.step.id)) }];
}

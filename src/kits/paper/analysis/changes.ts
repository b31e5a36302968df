import * as z from "zod";
import { requireWithin } from "../../../core/limits.ts";
import { analyse } from "../../../data/reduce/lists.ts";
import { boolean, choice, integer, number, series, shaped } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { requireValues, valuesOf } from "../../common/values.ts";
import { requireComplete } from "../common/series.ts";

export const changePoints = defineTool({
  name: "detect_change_points",
  summary: "Where a series changes: the end index of each segment.",
  details:
    "The exact segmentation with the least Σ(cost + penalty), in segments of two or more values. Ends are exclusive, so the last is always the length and is no change. A dated series gives each change the first date after it. For l1 and l2 the penalty depends on the unit: a series of small values, such as NDVI, needs a small one. No value may be missing.",
  source: "Killick, Fearnhead and Eckley (2012), Journal of the American Statistical Association 107.",
  params: {
    signal: series("The values, in time order."),
    model: choice(
      "The cost: l2 finds shifts of the mean, l1 of the median, normal of mean and variance, rbf of the distribution.",
      ["l2", "l1", "normal", "rbf"],
      { default: "l2" },
    ),
    penalty: shaped("The cost of each segment; larger finds fewer changes.", () => z.number().positive(), {
      default: 10,
    }),
    jump: integer("Changes fall only on multiples of this.", { default: 1, min: 1, standardOnly: true }),
  },
  async run({ signal, model, penalty, jump }, context) {
    const values = requireComplete("signal", signal);
    requireValues("signal", values.length, 2);
    requireWithin("segmentedValues", values.length, "The number of values", "Average the series by period first.");
    const ends = await analyse(
      context,
      "segmentEnds",
      values,
      model,
      penalty,
      context.choose({ standard: jump, earthbench: 5 }),
    );
    const { labels = [] } = context.originOf("signal");
    if (labels.length !== values.length || !labels.every(({ date }) => date)) return ends;
    const dated = ends.flatMap((end) => labels[Math.min(end, values.length - 1)] ?? []);
    const changes = dated.slice(0, -1).map(({ date, period }) => period ?? date);
    context.findings.note(changes.length > 0 ? `New segments begin on ${changes.join(", ")}.` : "There is no change.");
    return annotated(ends, { labels: dated });
  },
});

export const spikes = defineTool({
  name: "count_spikes_from_values",
  summary: "How many steps of a series rise by more than a threshold.",
  details: "Missing values are dropped first. Falls do not count.",
  unit: "spikes",
  params: {
    values: series("The values, in time order."),
    spike_threshold: number("In the values' unit.", { default: 0.1 }),
    verbose: boolean("Changes nothing.", { default: true }),
  },
  run({ values, spike_threshold: threshold }, context) {
    const { fround } = Math;
    const rises = context.choose({
      // The margin keeps 0.8 − 0.7 from exceeding 0.1.
      standard: (from: number, to: number) => to - from - threshold > 1e-9,
      earthbench: (from: number, to: number) => fround(fround(to) - fround(from)) > fround(threshold),
    });
    return valuesOf(values).filter((value, at, all) => at > 0 && rises(all[at - 1] as number, value)).length;
  },
});

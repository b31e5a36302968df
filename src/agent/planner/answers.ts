// For each kind of question, the query that answers it and the words around its numbers.

import { present } from "../../core/errors.ts";
import { brief } from "../../core/text.ts";
import { wordsIn } from "../../data/file-names.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import type { Plan, PlannedStep } from "../../run/recipe.ts";
import { COLDEST_KELVIN } from "../../sensors/quantities.ts";
import type { Selector } from "./periods.ts";
import type { Question, Threshold } from "./question.ts";
import type { Subject } from "./subject.ts";
import type { Extreme, Statistic } from "./vocabulary.ts";

const MEASURES: Record<Statistic, string> = {
  mean: "mean",
  median: "median",
  min: "minimum",
  max: "maximum",
  std: "standard deviation of",
  sum: "sum of",
};
const SUPERLATIVES: Record<Extreme, string> = { max: "highest", min: "lowest" };
const COMPARISONS: Record<Threshold["mode"], readonly [operator: string, words: string]> = {
  above: [">", "above"],
  below: ["<", "below"],
  above_equal: [">=", "of at least"],
  below_equal: ["<=", "of at most"],
};

const query = (id: string, ...statements: string[]): PlannedStep => ({
  id,
  tool: "query",
  args: { expression: statements.join("; ") },
});

function requireClearThreshold({ value, unit: asked }: Threshold, { unit, label, plausible }: Subject): void {
  const isTemperature = /^(K|°C|°F)$/.test(unit ?? "");
  if (asked !== undefined && asked !== unit && !(isTemperature && asked !== "%"))
    throw unanswerable(`The threshold is in ${asked}, but the data is not.`);
  const unclear = `The threshold ${value} has no unit, and the data is in ${unit}.`;
  if (isTemperature && !asked && value < COLDEST_KELVIN === (unit === "K"))
    throw unanswerable(unclear, `Write "${value} °C" or "${value} K".`);
  if (unit === "%" && !asked && value > 0 && value <= 1)
    throw unanswerable(unclear, `Write "${value}%" or "${brief(100 * value)}%".`);
  if (plausible && !isTemperature && (value < plausible[0] || value > plausible[1]))
    throw unanswerable(
      `The threshold ${value} is outside the range of ${label}, ${plausible.join(" to ")}.`,
      "Give it in scaled values, not stored numbers.",
    );
}

function share(threshold: Threshold, subject: Subject): Plan {
  requireClearThreshold(threshold, subject);
  const { mode, value, unit = subject.unit } = threshold;
  const [operator, words] = COMPARISONS[mode];
  const shares = `(${subject.expressions[0]}${unit === subject.unit ? "" : `.to("${unit}")`} ${operator} ${value}).share(space).to("%")`;
  const condition = `${subject.label} ${words} ${value}${unit && unit !== "1" ? ` ${unit}` : ""}`;
  return subject.times.length > 1
    ? {
        steps: [query("answer", `series = ${shares}`, "series.mean(time)")],
        answer: `{{$answer}} of the valid area has ${condition}, on average over {{$answer.series|dates}}.`,
      }
    : {
        steps: [query("answer", shares)],
        answer: `{{$answer}} of the valid area has ${condition} on {{$answer|dates}}.`,
      };
}

function extremes(series: string, wanted: readonly Extreme[], what: string, listing?: string): Plan {
  const line = (which: Extreme, id: string, all: string): string =>
    `The ${SUPERLATIVES[which]} ${what} is {{$${id}.value}}, on {{$${id}.label}} (among {{${all}|dates}}).`;
  const [only, other] = wanted;
  if (only && !other && !listing)
    return {
      steps: [query("answer", `series = ${series}`, `series.arg${only}(time)`)],
      answer: line(only, "answer", "$answer.series"),
    };
  return {
    steps: [query("answer", series), ...wanted.map((which) => query(which, `$answer.arg${which}(time)`))],
    answer: [...(listing ? [listing] : []), ...wanted.map((which) => line(which, which, "$answer"))].join("\n"),
  };
}

function difference(series: readonly string[], selectors: readonly Selector[], what: string, measure: string): Plan {
  const labels = selectors.map(({ label }) => label);
  const spelled = labels.map((label) =>
    wordsIn(label.replace(/ \(.*/, "").toLowerCase()).join("_").replace(/^\d/, "in_$&"),
  );
  const names = spelled[0] === spelled[1] ? ["first", "second"] : spelled;
  const [first, second] = names;
  const definitions = names.flatMap((name, at) => [`${name} = ${series[at]}`, `mean_${name} = ${name}.mean(time)`]);
  return {
    steps: [query("answer", ...definitions, `mean_${first} - mean_${second}`)],
    answer: [
      `The ${what} in ${labels[0]} is {{$answer|size}} {{$answer.mean_${first}|versus:$answer.mean_${second}}} in ${labels[1]}.`,
      ...names.map((name) => `  {{$answer.mean_${name}}} for {{$answer.${name}|dates}}`),
      `Each is the mean over those dates of the ${measure} of the valid pixels.`,
    ].join("\n"),
  };
}

/** The step `answer` is the query that reads the data. */
export function planAnswer({ intent, unit: asked }: Question, subject: Subject, selectors: readonly Selector[]): Plan {
  if (intent.kind === "share") return share(intent.threshold, subject);
  const { kind, statistic } = intent;
  const { label, times, unit } = subject;
  const converts = asked !== undefined && asked !== unit;
  if (converts && (!/^(K|°C|°F)$/.test(unit ?? "") || statistic === "sum"))
    throw unanswerable(`The planner cannot give that in ${asked}.`);
  const needed = kind === "trend" ? 3 : kind === "statistic" ? 0 : 2;
  if (times.length < needed)
    throw unanswerable(
      `That takes at least ${needed} dated images, and there ${times.length === 1 ? "is 1" : `are ${times.length}`}.`,
    );
  const all = subject.expressions.map((each) => `${each}.${statistic}(space)${converts ? `.to("${asked}")` : ""}`);
  const series = present(all[0]);
  const what = `${MEASURES[statistic]} ${label}`;
  if (kind === "series")
    return extremes(
      series,
      intent.extremes,
      what,
      intent.listed ? `The ${what} over each date's valid pixels:\n{{$answer|series}}` : undefined,
    );
  if (kind === "trend")
    return {
      steps: [
        query("answer", `series = ${series}`, "series.trend()"),
        { id: "test", tool: "mann_kendall_test", args: { x: "$answer.series" } },
      ],
      answer: `The ${what} changes by {{$answer}}, by least squares on the true dates ({{$answer.series|dates}}). The Mann-Kendall test says: {{$test[0]}} (p = {{$test[1]}}). The seasonal cycle was not removed.`,
    };
  if (kind === "difference") {
    if (statistic !== "mean" && times.length > 2)
      throw unanswerable("Over several dates, the planner compares only means.");
    return difference(all, selectors, what, MEASURES[statistic]);
  }
  if (times.length <= 1)
    return {
      steps: [query("answer", series)],
      answer: `The ${what} is {{$answer}}, over the valid pixels ({{$answer|dates}}).`,
    };
  if (statistic === "max" || statistic === "min") return extremes(series, [statistic], `${label} of any one pixel`);
  if (statistic !== "mean")
    throw unanswerable(
      `The ${what} over several dates has more than one meaning.`,
      'Name one date, or ask for it "for each date".',
    );
  return {
    steps: [query("answer", `series = ${series}`, "series.mean(time)")],
    answer: `The ${what} is {{$answer}}: the mean of each date's mean over its valid pixels ({{$answer.series|dates}}).`,
  };
}

import type { PlannedStep, Recipe, Slot } from "../../run/recipe.ts";

const text = (description: string, initial?: string): Slot => ({ type: "text", description, default: initial });

const SERIES_SLOTS = {
  files: { type: "files", description: "The images, one a date." },
  variable: text("What they hold."),
  statistic: text("mean, median, min, max, std or sum.", "mean"),
  measure: text("The statistic in words.", "mean"),
  unit: text("The unit, where the files do not record it.", ""),
} as const satisfies Recipe["slots"];

/** What the planner can answer. A variant `inCelsius` converts each image's statistic before anything else. */
export function recipes(inCelsius: boolean): Record<RecipeName, Recipe> {
  const perImage = (id: string, files = "{{files}}"): PlannedStep[] => [
    { id: inCelsius ? `${id}_kelvin` : id, tool: "calc_batch_image_{{statistic}}", args: { file_list: files } },
    ...(inCelsius ? [{ id, tool: "kelvin_to_celsius", args: { kelvin: `$${id}_kelvin` } }] : []),
  ];
  const inPeriod = (id: string): PlannedStep[] => [
    { id: `${id}_files`, tool: "find_files", args: { pattern: "{{files}}", "...": `{{${id}}}` } },
    ...perImage(`${id}_series`, `$${id}_files`),
    { id, tool: "mean", args: { x: `$${id}_series` } },
  ];
  const value = (reference: string): string => `{{$${reference}|value:{{unit}}}}`;
  const dates = (id: string): string => `{{$${id}${inCelsius ? "_kelvin" : ""}|dates}}`;
  const list: Recipe[] = [
    {
      name: "one-image",
      summary: "A statistic of one image.",
      slots: SERIES_SLOTS,
      steps: perImage("result"),
      answer: `The {{measure}} {{variable}} is ${value("result")}, over the valid pixels (${dates("result")}).`,
    },
    {
      name: "mean",
      summary: "The mean over several dates.",
      slots: SERIES_SLOTS,
      steps: [...perImage("series"), { id: "mean", tool: "mean", args: { x: "$series" } }],
      answer: `The mean {{variable}} is ${value("mean")}: the mean of each date's mean over its valid pixels ({{$series|dates}}).`,
    },
    {
      name: "series",
      summary: "A statistic for each date.",
      slots: SERIES_SLOTS,
      steps: perImage("series"),
      answer: "The {{measure}} {{variable}} over each date's valid pixels:\n{{$series|series:{{unit}}}}",
    },
    {
      name: "extreme",
      summary: "The date on which a statistic is highest or lowest.",
      slots: { ...SERIES_SLOTS, extreme: text("max or min."), what: text("The result in words.") },
      steps: [
        ...perImage("series"),
        { id: "{{extreme}}", tool: "{{extreme}}_value_and_index", args: { x: "$series" } },
      ],
      answer: `The {{what}} is ${value("{{extreme}}[0]")}, on {{\${{extreme}}.date}} (among {{$series|dates}}).`,
    },
    {
      name: "trend",
      summary: "The trend of a statistic per year, and its significance.",
      slots: { ...SERIES_SLOTS, rate: text("The unit of the slope.") },
      steps: [
        ...perImage("series"),
        { id: "line", tool: "compute_linear_trend", args: { y: "$series", x: "$series.years" } },
        { id: "test", tool: "mann_kendall_test", args: { x: "$series" } },
      ],
      answer:
        "The {{measure}} {{variable}} changes by {{$line[0]|value:{{rate}}}}, by least squares on the true dates ({{$series|dates}}). " +
        "The Mann-Kendall test says: {{$test[0]}} (p = {{$test[1]}}). The seasonal cycle was not removed.",
    },
    {
      name: "difference",
      summary: "The difference between two periods.",
      slots: {
        ...SERIES_SLOTS,
        first: { type: "period", description: "One period." },
        second: { type: "period", description: "The other." },
        first_name: text("The first period in words."),
        second_name: text("The second period in words."),
      },
      steps: [
        ...inPeriod("first"),
        ...inPeriod("second"),
        { id: "gap", tool: "difference", args: { a: "$first", b: "$second" } },
      ],
      answer: [
        `The {{measure}} {{variable}} in {{first_name}} is ${value("gap")} {{$first|versus:$second}} in {{second_name}}.`,
        `  ${value("first")} for {{$first_series|dates}}`,
        `  ${value("second")} for {{$second_series|dates}}`,
        "Each is the mean over those dates of the {{measure}} of the valid pixels.",
      ].join("\n"),
    },
    {
      name: "share",
      summary: "The share of area above or below a threshold.",
      slots: {
        files: SERIES_SLOTS.files,
        variable: SERIES_SLOTS.variable,
        threshold: { type: "number", description: "In the images' unit." },
        mode: text("above, below, above_equal or below_equal."),
        condition: text("The condition in words."),
        scope: text("The words that lead to the dates."),
      },
      steps: [
        // Tells which dates have a valid pixel: the share leaves the others out.
        { id: "means", tool: "calc_batch_image_mean", args: { file_list: "{{files}}" } },
        {
          id: "share",
          tool: "calculate_threshold_ratio",
          args: { image_paths: "{{files}}", threshold: "{{threshold}}", mode: "{{mode}}" },
        },
      ],
      answer: "{{$share}} of the valid area has {{variable}} {{condition}}{{scope}} {{$means|dates}}.",
    },
  ];
  return Object.fromEntries(list.map((recipe) => [recipe.name, recipe])) as Record<RecipeName, Recipe>;
}

export type RecipeName = "one-image" | "mean" | "series" | "extreme" | "trend" | "difference" | "share";

export const ABILITIES = `Without a model, earth-agent answers these about one variable or index (NDVI, EVI, surface temperature, …):
  A statistic            "What is the mean NDVI in July 2016?"
  Its series over time   "Show the median NDVI for each date."
  Its extreme date       "On which date was the mean NDVI highest?"
  Its trend              "What is the trend of NDVI?"
  Two periods compared   "What is the difference in surface temperature between summer and autumn?"
  A share of the area    "What share of the area has NDVI above 0.5 on 2016-07-27?"
For anything else, add a model: --model openai:NAME, anthropic:NAME, google:NAME or ollama:NAME (see docs/models.md).`;

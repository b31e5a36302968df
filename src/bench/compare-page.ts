import { isRecord, quote } from "../core/json.ts";
import { escapeMarkup } from "../core/markup.ts";
import type { MadeCall } from "./attempts.ts";
import type { ComparedRun } from "./compare.ts";
import type { ScoredQuestion } from "./score.ts";
import { caveats, pairedTable, SHOWN_RANGES, scoreTable, type Table } from "./tables.ts";

const LONGEST_VALUE = 160;
const LONGEST_ANSWER = 600;
const MOST_CALLS = 40;

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --soft: #8881; --good: #1a7f37; --bad: #c5303c; }
@media (prefers-color-scheme: dark) { :root { --good: #57c871; --bad: #ff7b84; } }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 84rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; } h3 { margin: 0 0 .3rem; font-size: 1em; }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: .8rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem 1.6rem .2rem 0; border-bottom: 1px solid var(--line); text-align: left; white-space: pre; }
tbody th { font-weight: 400; }
details { border-top: 1px solid var(--line); padding: .3rem 0; } summary { cursor: pointer; }
summary > * { display: inline-block; min-width: 7.5rem; margin-right: 1rem; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: .8rem; }
.sides > div { background: var(--soft); border-radius: 6px; padding: .7rem; min-width: 0; }
p, li, h3 { overflow-wrap: anywhere; } .text { white-space: pre-wrap; }
ol { margin: 0; padding-left: 1.8rem; } li { margin-bottom: .4rem; }
small { display: block; font: 12px/1.35 ui-monospace, monospace; opacity: .85; }
.good { color: var(--good); } .bad { color: var(--bad); } .soft { opacity: .7; }
#differing:checked ~ .agreed { display: none; } label { display: inline-block; margin-bottom: .6rem; }`;

function tag(name: string, text: string, style = ""): string {
  return `<${name}${style && ` class="${style}"`}>${escapeMarkup(text)}</${name}>`;
}

function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

function tableHtml([head = [], ...rows]: Table): string {
  const body = rows.map((cells) => `<tr>${cells.map((cell, column) => tag(column ? "td" : "th", cell)).join("")}</tr>`);
  return `<table><thead><tr>${head.map((cell) => tag("th", cell)).join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`;
}

function callsHtml(calls: readonly MadeCall[]): string {
  const items = calls.slice(0, MOST_CALLS).map(({ name, input, result, failure }) => {
    const values = (isRecord(input) ? Object.entries(input) : [["input", input]]).map(([key, value]) => {
      const count = Array.isArray(value) && value.length > 1 ? ` (${value.length} items)` : "";
      return tag("small", `${key}${count}: ${quote(value, LONGEST_VALUE)}`);
    });
    const outcome = result
      ? tag("small", `${failure ? "failed:" : "→"} ${clip(result, LONGEST_VALUE)}`, failure ? "bad" : "soft")
      : "";
    return `<li>${tag("b", name)}${values.join("")}${outcome}</li>`;
  });
  const rest = calls.length > MOST_CALLS ? tag("p", `and ${calls.length - MOST_CALLS} more calls`, "soft") : "";
  return calls.length === 0 ? tag("p", "No calls.", "soft") : `<ol>${items.join("")}</ol>${rest}`;
}

function verdict(name: string, { values, letter, attempt }: ScoredQuestion): string {
  if (values.accuracy === undefined)
    return tag("span", `${name}: ${attempt.missingData ? "imagery missing" : "not scored"}`, "soft");
  return tag(
    "span",
    `${values.accuracy ? "✓" : "✗"} ${name}: ${letter ?? "no choice"}`,
    values.accuracy ? "good" : "bad",
  );
}

function questionHtml(sides: readonly (readonly [name: string, scored: ScoredQuestion])[]): string {
  const truth = sides[0]?.[1].truth;
  if (!truth || sides.every(([, { attempt }]) => Object.keys(attempt).length === 0)) return "";
  const agreed = new Set(sides.map(([, { values }]) => values.accuracy)).size === 1;
  const columns = sides.map(
    ([name, { attempt }]) =>
      `<div>${tag("h3", name)}${callsHtml(attempt.calls ?? [])}${tag("p", clip(attempt.answer ?? "", LONGEST_ANSWER), "text")}</div>`,
  );
  return [
    `<details${agreed ? ' class="agreed"' : ""}><summary>`,
    tag("b", `Question ${truth.id}`),
    tag("span", `key ${truth.key || "absent"}${truth.doubted ? ", doubted" : ""}`),
    ...sides.map(([name, scored]) => verdict(name, scored)),
    "</summary>",
    tag("p", sides.map(([, { attempt }]) => attempt.question).find(Boolean) ?? "", "text"),
    `<div class="sides"><div><h3>Expert</h3>${callsHtml(truth.calls)}</div>${columns.join("")}</div></details>`,
  ].join("");
}

/** One page with no script, which loads nothing. */
export function comparisonPage(runs: readonly ComparedRun[]): string {
  const [baseline, ...others] = runs;
  const rangeTable = (range: (typeof SHOWN_RANGES)[number]): string =>
    tableHtml(scoreTable(runs.map(({ name, ranges }) => [name, ranges[range]])));
  const modalities = SHOWN_RANGES.slice(1).filter((range) => runs.some(({ ranges }) => ranges[range].questions > 0));
  const questions = (baseline?.questions ?? []).map((_, index) =>
    questionHtml(runs.map(({ name, questions: scored }) => [name, scored[index] as ScoredQuestion])),
  );
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Benchmark comparison</title><style>${STYLE}</style></head><body>
<h1>Benchmark comparison</h1>
${runs.flatMap((run) => (caveats(run).length > 0 ? [tag("p", `${run.name}: ${caveats(run).join(" ")}`)] : [])).join("\n")}
<p class="soft">The first six rows are the paper's metrics. Brackets hold 95% confidence intervals. Doubts about keys come from a model-labelled audit.</p>
${rangeTable("overall")}
${modalities.map((range) => `<details>${tag("summary", `Only ${range}`)}${rangeTable(range)}</details>`).join("\n")}
${others.length > 0 ? '<h2>Paired tests</h2><p class="soft">Exact sign tests over the questions that both runs have; for accuracy that is McNemar\'s test.</p>' : ""}
${others.map((run) => tableHtml(pairedTable(baseline?.name ?? "", run))).join("\n")}
<h2>Expert against model</h2>
${others.length > 0 ? '<input type="checkbox" id="differing"> <label for="differing">Only the questions on which the runs differ</label>' : ""}
${questions.filter(Boolean).join("\n")}
</body></html>
`;
}

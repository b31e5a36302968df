import { isDeepStrictEqual } from "node:util";
import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { isRecord, type Json, type JsonObject, mapStrings, quote } from "../core/json.ts";
import { type Content, type Markup, markup } from "../core/markup.ts";
import { listSome } from "../core/text.ts";
import { headline } from "../toolbox/call/outcome-text.ts";
import { describeInterval } from "../toolbox/declare/interval.ts";
import type { Success } from "../toolbox/declare/outcome.ts";
import { anchorOf, duration, table } from "./parts.ts";
import { type Story, type StoryStep, shortName } from "./story.ts";

const LONGEST_ARGUMENT = 600;
const LONGEST_IN_FULL = 20_000;

function argumentRows(args: Json, story: Story, most: number): Content {
  const short = mapStrings(args, (text) => shortName(story, text));
  return Object.entries(isRecord(short) ? short : { arguments: short }).map(([name, value]) => {
    const code = markup`<code>${quote(value, most)}</code>`;
    const referred = typeof value === "string" && story.steps.find(({ id }) => value.split(/[.[]/)[0] === `$${id}`);
    return markup`<dt>${name}</dt><dd>${referred ? markup`<a href="#${anchorOf(referred.id)}">${code}</a>` : code}</dd>`;
  });
}

/** A list of rows, or of labelled values, with every digit. */
function resultTable({ value, labels, unit, intervals }: Success, story: Story): Markup | undefined {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const cell = (item: Json | undefined): Content =>
    typeof item === "string" ? shortName(story, item) : item !== undefined && quote(item, LONGEST_ARGUMENT);
  if (value.every(isRecord) && !labels) {
    const rows = value as JsonObject[];
    const columns = unique(rows.flatMap(Object.keys));
    return table(
      columns,
      rows.map((row) => columns.map((column) => cell(row[column]))),
    );
  }
  if (labels?.length !== value.length) return undefined;
  const hasValues = value.some((item, index) => item !== labels[index]?.file);
  const hasZones = labels.some(({ zone }) => zone !== undefined);
  return table(
    [
      hasZones ? "Zone" : "File",
      "Date",
      "Valid pixels",
      ...(hasValues ? [unit && unit !== "1" ? `Value (${unit})` : "Value"] : []),
      ...(intervals?.length === value.length ? ["Interval"] : []),
    ],
    labels.map(({ file, zone, date, valid }, index) => [
      hasZones ? cell(zone) : shortName(story, file),
      date,
      valid,
      ...(hasValues ? [cell(value[index])] : []),
      ...(intervals?.length === value.length ? [describeInterval(present(intervals[index]))] : []),
    ]),
  );
}

function successParts(outcome: Success, story: Story): { rows: Content; remarks: Content } {
  const shorten = (text: string): string => shortName(story, text);
  const text = headline(outcome, shorten);
  const outputs = outcome.outputs.map(shorten);
  const areUnnamed = outputs.length > 0 && !text.includes(JSON.stringify(outputs[0]));
  const whole = resultTable(outcome, story);
  return {
    rows: [
      markup`<dt class="result">Result</dt><dd><code>${text}</code></dd>`,
      areUnnamed && markup`<dt>Wrote</dt><dd><code>${listSome(outputs)}</code></dd>`,
    ],
    remarks: [
      outcome.warnings.map((warning) => markup`<p class="doubt">Warning: ${warning}</p>`),
      outcome.intervals?.[0] && markup`<p class="soft">The interval's method: ${outcome.intervals[0].method}</p>`,
      outcome.notes?.map((note) => markup`<p class="soft">${note}</p>`),
      whole && markup`<details><summary>The result as a table</summary>${whole}</details>`,
    ],
  };
}

export function stepCard({ id, tool, args, remark, finished }: StoryStep, story: Story): Markup {
  const { outcome, resolved } = finished ?? {};
  const { rows, remarks } = outcome?.ok
    ? successParts(outcome, story)
    : {
        rows: "",
        remarks: markup`<p class="bad">${outcome ? `Failed: ${outcome.error.message}` : "The record ends before this step did."}</p>`,
      };
  const spelledOut =
    resolved &&
    !isDeepStrictEqual(resolved, args) &&
    markup`<details><summary>The arguments, spelled out</summary><dl>${argumentRows(resolved, story, LONGEST_IN_FULL)}</dl></details>`;
  return markup`<article class="step" id="${anchorOf(id)}">
<header><code>$${id}</code><h3>${tool}</h3>${finished && markup`<span class="soft">${duration(finished.ms)}</span>`}</header>
${remark && markup`<p class="remark">${remark}</p>`}<dl>${argumentRows(args, story, LONGEST_ARGUMENT)}${rows}</dl>${remarks}${spelledOut}
</article>\n`;
}

import { isRecord } from "../core/json.ts";
import { brief } from "../core/text.ts";
import { describeInterval } from "../toolbox/declare/interval.ts";
import type { Label, Outcome } from "../toolbox/declare/outcome.ts";
import { print, tell } from "./terminal.ts";

export function showOutcome(outcome: Outcome): void {
  if (!outcome.ok) {
    tell(`Error: ${outcome.error.message}`, "red");
    return;
  }
  const { value, unit, label, labels, intervals = [], notes = [], warnings } = outcome;
  const spell = (item: unknown): string =>
    typeof item === "string"
      ? item
      : `${JSON.stringify(item)}${unit && unit !== "1" && item !== null ? ` ${unit}` : ""}`;
  const source = (item: unknown, { date, period, zone, file, share }: Label): string => {
    const valid = share !== undefined && share < 1 && `${brief(100 * share, 3)}% valid`;
    return [period ?? date, zone !== undefined && String(zone), item !== file && !outcome.sentence && file, valid]
      .filter(Boolean)
      .join("\t");
  };
  // The label already says what a row, or a label and its value, would repeat.
  const bare = (item: unknown): unknown =>
    isRecord(item) && (outcome.sentence || "date" in item) && "value" in item ? item.value : item;
  const sureness = intervals.map((interval) => describeInterval(interval));
  if (Array.isArray(value) && labels)
    for (const [index, each] of labels.entries())
      print(`${spell(bare(value[index]))}\t${source(value[index], each)}\t${sureness[index] ?? ""}`.trimEnd());
  else
    print(
      `${spell(label ? bare(value) : value)}${label && typeof value !== "string" ? `\t${source(value, label)}` : ""}`.trimEnd(),
    );
  if (!labels) for (const line of sureness) print(line);
  if (outcome.p_value !== undefined) print(`p = ${JSON.stringify(outcome.p_value)}`);
  if (outcome.sentence) tell(outcome.sentence, "dim");
  if (outcome.sentence && typeof value !== "string")
    for (const path of outcome.outputs.filter((each) => each.endsWith(".csv"))) tell(`Saved as ${path}`, "dim");
  for (const note of notes) tell(`Note: ${note}`, "dim");
  for (const warning of warnings) tell(`Warning: ${warning}`, "yellow");
}

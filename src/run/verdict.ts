import { quote } from "../core/json.ts";
import { plural } from "../core/text.ts";
import type { ReplayJudged } from "./events.ts";

/** What a replay found, in sentences. The first is the verdict. */
export function describeVerdict({
  verdict,
  repeated,
  changedInputs,
  changedResults,
}: Omit<ReplayJudged, "type">): string[] {
  const opening = {
    reproduced: `Reproduced: the inputs and the results of ${plural(repeated, "step")} are unchanged.`,
    changed: "Not reproduced:",
    nothing_ran: "Not reproduced: no tool computed anything in that run, so there is nothing to repeat.",
  };
  return [
    opening[verdict],
    ...changedInputs.map(({ name, change }) => `Input ${change}: ${name}`),
    ...changedResults.map(({ id, tool, before, after }) => {
      const isSame = JSON.stringify(before) === JSON.stringify(after);
      return `Result changed: $${id} (${tool}): ${isSame ? "its files, unit or labels differ" : `${quote(before)} is now ${quote(after)}`}`;
    }),
  ];
}

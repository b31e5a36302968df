import { EarthAgentError, toFailure } from "../../core/errors.ts";
import { isRecord, quote, tryParseData } from "../../core/json.ts";
import { splitLines } from "../../core/text.ts";
import { PROFILES } from "../../engine/policy.ts";
import type { Outcome } from "../declare/outcome.ts";
import type { CallOptions, Toolbox } from "./toolbox.ts";

const FORM = 'Write one call a line, such as {"tool": "mean", "args": {"x": [1, 2]}}.';

interface Entry {
  readonly place: string;
  readonly source?: string;
  readonly call: unknown;
}

/** JSON Lines; or, as people also save it, one JSON list or one object spread over several lines. */
function entriesOf(text: string): Entry[] {
  const whole = tryParseData(text);
  if (whole !== undefined) return [whole].flat().map((call, index) => ({ place: `Call ${index + 1}`, call }));
  return splitLines(text).flatMap((source, index) =>
    source.trim() ? [{ place: `Line ${index + 1}`, source, call: tryParseData(source) }] : [],
  );
}

function readEntry({
  place,
  source,
  call,
}: Entry): { tool: string; args: unknown } & Pick<CallOptions, "id" | "profile"> {
  const malformed = (problem: string): EarthAgentError =>
    new EarthAgentError("bad_argument", `${place} of the batch ${problem}.`, FORM);
  if (!isRecord(call)) throw malformed(`is not a JSON object: ${quote(source?.trim() ?? call, 60)}`);
  if (typeof call.tool !== "string") throw malformed('has no "tool"');
  const profile = PROFILES.find((name) => name === call.profile);
  if (!profile && (call.profile ?? undefined) !== undefined)
    throw malformed(`has the profile ${quote(call.profile)}, not ${PROFILES.join(" or ")}`);
  return { tool: call.tool, args: call.args ?? {}, profile, id: typeof call.id === "string" ? call.id : undefined };
}

/** One outcome for each call, in order. A failed or malformed call does not stop the rest; cancelling does. */
export async function* runBatch(
  toolbox: Toolbox,
  text: string,
  options: Pick<CallOptions, "signal" | "onProgress"> = {},
): AsyncGenerator<Outcome> {
  if (!text.trim()) throw new EarthAgentError("bad_argument", "The batch is empty.", FORM);
  for (const entry of entriesOf(text)) {
    let outcome: Outcome;
    try {
      const { tool, args, ...own } = readEntry(entry);
      outcome = await toolbox.call(tool, args, { ...options, ...own });
    } catch (error) {
      outcome = { ok: false, id: toolbox.results.reserveId(), error: toFailure(error) };
      toolbox.results.keep(outcome);
    }
    yield outcome;
    if (options.signal?.aborted) return;
  }
}

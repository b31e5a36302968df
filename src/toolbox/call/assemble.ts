import { agreed, unique } from "../../core/collections.ts";
import { toJson } from "../../core/json.ts";
import type { Summary } from "../../stats/summary.ts";
import type { Trace } from "../declare/context.ts";
import type { Annotation, Label, Success } from "../declare/outcome.ts";
import { Annotated, type ToolDeclaration } from "../declare/tool.ts";
import type { Argument } from "./arguments.ts";
import type { Invocation } from "./invocations.ts";

export interface InvocationResult {
  readonly invocation: Invocation;
  readonly returned: unknown;
  readonly trace: Trace;
}

/** The pixels behind a result: those that the tool reports, those of the first band written, or else those read. */
function pixelSummaries({ written, observations, used }: Trace): Summary[] {
  if (used.length > 0) return used;
  if (written.length > 0) return written.flatMap(({ summaries }) => summaries.slice(0, 1));
  return [...observations.values()].map(({ stored }) => stored);
}

function countPixels(summaries: readonly Summary[]): Success["pixels"] {
  if (summaries.length === 0) return undefined;
  return {
    valid: summaries.reduce((sum, { count }) => sum + count, 0),
    total: summaries.reduce((sum, { total }) => sum + total, 0),
  };
}

function measure(tool: ToolDeclaration, args: readonly Argument[], traces: readonly Trace[]): Annotation {
  if (tool.unit !== undefined && tool.unit !== "input") return { unit: tool.unit };
  const written = traces.flatMap((trace) => trace.written.flatMap(({ bands }) => bands.slice(0, 1)));
  if (written.length === 0 && tool.unit === undefined) return {};
  const read = traces.flatMap((trace) => [...trace.observations.values()].map(({ meaning }) => meaning));
  const referred = args.flatMap(({ origin }) => origin ?? []);
  const sources: readonly Annotation[] = [written, read, referred].find((list) => list.length > 0) ?? [];
  return { unit: agreed(sources.map(({ unit }) => unit)), quantity: agreed(sources.map(({ quantity }) => quantity)) };
}

function labelOf({ invocation, returned, trace }: InvocationResult): Label | undefined {
  if (returned instanceof Annotated && returned.annotation.label) return returned.annotation.label;
  const summaries = pixelSummaries(trace);
  return (
    invocation.label && {
      ...invocation.label,
      valid: summaries.length === 1 ? summaries[0]?.count : invocation.label.valid,
    }
  );
}

/** The value of a call, with its unit, labels, files and pixel counts. */
export function assemble(
  tool: ToolDeclaration,
  args: readonly Argument[],
  results: readonly InvocationResult[],
  broadcasts: boolean,
): Omit<Success, "ok" | "id" | "warnings"> {
  const values = results.map(({ returned }) => (returned instanceof Annotated ? returned.value : returned));
  const [first] = results;
  const own = first?.returned instanceof Annotated ? first.returned.annotation : {};
  const traces = results.map(({ trace }) => trace);
  const labels = results.map(labelOf);
  const oneScene =
    first && unique(first.invocation.inputs.map(({ date }) => date)).length === 1 && first.invocation.label?.date;
  const labelling = broadcasts
    ? { labels: labels.every((label) => label !== undefined) ? labels : undefined }
    : { labels: own.labels, label: own.label ?? (oneScene && !own.labels ? labels[0] : undefined) };
  return {
    value: toJson(broadcasts ? values : values[0]),
    ...measure(tool, args, traces),
    ...("unit" in own && { unit: own.unit, quantity: own.quantity }),
    ...labelling,
    sentence: own.sentence,
    p_value: own.p_value,
    intervals: broadcasts ? undefined : own.intervals,
    parts: own.parts,
    map: own.map,
    pixels: countPixels(traces.flatMap(pixelSummaries)),
    outputs: traces.flatMap(({ written }) => written.map(({ path }) => path)),
  };
}

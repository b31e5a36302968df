import { trimCache } from "../../core/cache.ts";
import { mapInOrder, unique } from "../../core/collections.ts";
import { EarthAgentError, throwIfCancelled, toFailure } from "../../core/errors.ts";
import { yieldIfBusy } from "../../core/event-loop.ts";
import { Findings } from "../../core/findings.ts";
import { isRecord, type JsonObject, quote, toJson } from "../../core/json.ts";
import { requireBoundedValue } from "../../core/limits.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { Reader } from "../../data/reader.ts";
import { SceneIndex } from "../../data/scenes/scene-index.ts";
import type { Computation } from "../../engine/computation.ts";
import type { Engine } from "../../engine/engine.ts";
import { POLICIES, type Policy, type Profile } from "../../engine/policy.ts";
import type { Raster } from "../../raster/types.ts";
import { recognise } from "../../sensors/recognise.ts";
import { checkAgreement } from "../checks/agreement.ts";
import { areaShift, warnOfArea } from "../checks/area.ts";
import { checkBorders } from "../checks/border.ts";
import { checkCloud } from "../checks/cloud.ts";
import { checkObservations, checkResult } from "../checks/values.ts";
import type { Written } from "../declare/context.ts";
import type { Outcome, Progress, Success } from "../declare/outcome.ts";
import type { Tool } from "../declare/tool.ts";
import { type Argument, readArguments } from "./arguments.ts";
import { assemble } from "./assemble.ts";
import { InvocationContext } from "./context.ts";
import type { InvocationPlan } from "./invocations.ts";
import { planInvocations } from "./invocations.ts";
import { Outputs } from "./outputs.ts";
import { Results } from "./references.ts";
import type { ToolRegistry } from "./registry.ts";
import { parseArguments } from "./repair.ts";
import { type Selection, selectFiles } from "./selection.ts";
import { withTablesRead } from "./table-files.ts";

export interface ToolboxSetting {
  readonly registry: ToolRegistry;
  readonly engine: Engine;
  readonly workspace: Workspace;
  readonly profile: Profile;
  /** No patterns, references or repairs. */
  readonly literal?: boolean;
}

export interface CallOptions {
  /** Overrides the toolbox's profile for this call. */
  readonly profile?: Profile;
  /** The id that later calls refer to the result by; by default `r1`, `r2` and so on. */
  readonly id?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** A finished call, with what a record needs beyond the outcome. */
export interface Execution {
  readonly outcome: Outcome;
  /** The arguments given, under their declared names, with references and patterns spelled out. */
  readonly resolved?: JsonObject;
  /** The files that the call read. */
  readonly inputs: readonly string[];
}

/** What the stages of one call share. */
interface Call extends Omit<Reader, "engine"> {
  readonly outputs: Outputs;
  readonly written: Written[];
}

/** A rough count of pixels in a byte of compressed imagery, to decide early whether workers will be needed. */
const PIXELS_PER_BYTE = 0.5;

function spelledOut(args: readonly Argument[], selections: readonly Selection[], workspace: Workspace): JsonObject {
  const entries = args
    .filter(({ given }) => given)
    .map((argument) => {
      const selection = selections.find((candidate) => candidate.argument === argument);
      const expanded = selection && (selection.matched || argument.origin) && argument.param.arity !== "named";
      if (!expanded) return [argument.name, toJson(argument.value)];
      const names = selection.items.map(({ path }) => workspace.nameOf(path));
      return [
        argument.name,
        argument.param.arity === "one" && !argument.listed && names.length === 1 ? names[0] : names,
      ];
    });
  return Object.fromEntries(entries);
}

/** A raster, its sidecars, and the metadata file that told its product. */
function filesBehind({ path, sidecars }: Raster): string[] {
  const metadata = recognise(path)?.metadataPath;
  return [path, ...sidecars, ...(metadata ? [metadata] : [])];
}

/** Read from the arguments as given, since a call may fail before they are understood. */
function outputsNamed(given: unknown): string[] {
  const values = Object.entries(isRecord(given) ? given : {}).filter(([key]) => /^(output|save)/i.test(key));
  return values.flatMap(([, value]) => value).filter((value) => typeof value === "string");
}

/** What every call passes through, from any door. One toolbox serves one run, batch or connection. */
export class Toolbox {
  readonly registry: ToolRegistry;
  readonly workspace: Workspace;
  readonly results = new Results();

  constructor(readonly setting: ToolboxSetting) {
    ({ registry: this.registry, workspace: this.workspace } = setting);
  }

  /** Never throws: a failure is an outcome. */
  async call(name: string, args: unknown, options: CallOptions = {}): Promise<Outcome> {
    return (await this.execute(name, args, options)).outcome;
  }

  async execute(name: string, given: unknown, options: CallOptions = {}): Promise<Execution> {
    const id = this.results.reserveId(options.id);
    const { workspace, results } = this;
    const findings = new Findings();
    const selections: Selection[] = [];
    const call: Call = {
      findings,
      workspace,
      scenes: new SceneIndex(workspace),
      sources: new Set(),
      outputs: new Outputs(workspace),
      written: [],
    };
    const expectBytes = (bytes: number): unknown => this.setting.engine.executorFor(bytes * PIXELS_PER_BYTE);
    let outcome: Outcome;
    let resolved: JsonObject | undefined;
    try {
      throwIfCancelled(options.signal);
      const { literal } = this.setting;
      const tool = this.toolNamed(name, given);
      if (tool.name !== name) findings.note(`Read ${name} as ${tool.name}: ${tool.summary}`);
      const parsed = typeof given === "string" && !literal ? await parseArguments(given, findings) : given;
      const policy = POLICIES[tool.standardOnly ? "standard" : (options.profile ?? this.setting.profile)];
      const args = readArguments(tool, literal ? parsed : await withTablesRead(tool, parsed, call), {
        profile: policy.profile,
        results,
        findings,
        literal,
      });
      for (const argument of args) {
        const { role } = argument.param;
        if (!role || role.kind === "output" || argument.value === undefined) continue;
        selections.push(...(await selectFiles(argument, { ...call, expectBytes, literal })));
      }
      resolved = spelledOut(args, selections, workspace);
      const plan = await planInvocations(args, selections, { ...call, tool, policy });
      const result = await this.run(tool, args, plan, policy, call, options);
      await yieldIfBusy();
      throwIfCancelled(options.signal);
      results.noteFiles(id, [tool.name, policy.profile, resolved], call.written);
      outcome = JSON.parse(JSON.stringify({ ok: true, id, ...result, ...findings.report() })) as Success;
    } catch (error) {
      outcome = { ok: false, id, error: toFailure(error) };
      if (options.signal?.aborted) call.outputs.removeNew();
      for (const output of outputsNamed(given)) this.workspace.noteUnwritten(output);
    }
    call.outputs.close();
    await trimCache();
    this.results.keep(outcome);
    const read = selections.flatMap(({ items }) =>
      items.filter(({ error, isQuery }) => !error && !isQuery).map(({ path }) => path),
    );
    return { outcome, resolved, inputs: unique([...read, ...[...call.sources].sort()]) };
  }

  private toolNamed(name: string, given: unknown): Tool {
    const { registry, literal } = this.setting;
    if (!literal) return registry.meant(name) ?? registry.get(name, given);
    const tool = registry.find(name);
    if (!tool) throw new EarthAgentError("unknown_tool", `There is no tool named ${quote(name)}.`);
    return tool;
  }

  private async run(
    tool: Tool,
    args: readonly Argument[],
    { invocations, broadcasts }: InvocationPlan,
    policy: Policy,
    call: Call,
    { signal, onProgress }: CallOptions,
  ): Promise<ReturnType<typeof assemble>> {
    const { engine } = this.setting;
    const { findings, sources, written } = call;
    const grids = invocations.flatMap(({ inputs }) => inputs.flatMap(({ dataset }) => dataset?.grid ?? []));
    const expected = grids.reduce((sum, { width, height }) => sum + width * height, 0);
    const work = { scheduled: 0, done: 0 };
    const onWork = (scheduled: number, done: number): void => {
      work.scheduled += scheduled;
      work.done += done;
      if (done > 0) onProgress?.({ done: work.done, total: Math.max(expected, work.scheduled) });
    };
    const executor = engine.executorForCall();
    await executor.expect(expected);
    const shared = {
      ...call,
      executor,
      policy,
      signal,
      onWork,
      args,
      results: this.results,
      toolName: tool.name,
      windowSide: engine.options.windowSide,
    };
    const results = await mapInOrder(invocations, executor.capacity, async (invocation) => {
      const turn = yieldIfBusy();
      if (turn) await turn;
      throwIfCancelled(signal);
      const context = new InvocationContext({ ...shared, invocation });
      const returned = await tool.run(invocation.args, context);
      requireBoundedValue(returned, "the result");
      const weighted = (computation: typeof Computation): unknown =>
        tool.run(
          invocation.args,
          new InvocationContext({ ...shared, invocation, computation, findings: new Findings() }),
        );
      const shift = policy.calibrated && tool.averagesPixels ? await areaShift(returned, context, weighted) : undefined;
      return { invocation, returned, context, shift, trace: context.trace };
    });
    const observations = results.flatMap(({ trace }) => [...trace.observations.values()]);
    for (const { dataset } of observations) for (const path of filesBehind(dataset)) sources.add(path);
    for (const file of results.flatMap(({ trace }) => trace.written)) written.push(file);
    if (policy.calibrated) {
      checkObservations(observations, findings);
      await checkBorders(observations, findings);
      checkAgreement(args, observations, findings);
      warnOfArea(
        results.map(({ shift }) => shift),
        findings,
      );
      if (!tool.acceptsCloud) await checkCloud(results.map(({ context }) => context));
    }
    const result = assemble(tool, args, results, broadcasts);
    checkResult(result, broadcasts, findings);
    return result;
  }
}

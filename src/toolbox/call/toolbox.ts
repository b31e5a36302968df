import { mapInOrder, unique } from "../../core/collections.ts";
import { EarthAgentError, throwIfCancelled, toFailure } from "../../core/errors.ts";
import { yieldIfBusy } from "../../core/event-loop.ts";
import { Findings } from "../../core/findings.ts";
import { isRecord, type JsonObject, quote, toJson } from "../../core/json.ts";
import { requireBoundedValue } from "../../core/limits.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { Engine } from "../../engine/engine.ts";
import { POLICIES, type Policy, type Profile } from "../../engine/policy.ts";
import { checkAgreement } from "../checks/agreement.ts";
import { checkObservations, checkResult } from "../checks/values.ts";
import type { Outcome, Progress, Success } from "../declare/outcome.ts";
import type { Tool } from "../declare/tool.ts";
import { type Argument, readArguments } from "./arguments.ts";
import { assemble } from "./assemble.ts";
import { ToolContext, type Written } from "./context.ts";
import { planScenes, type ScenePlan } from "./invocations.ts";
import { Outputs } from "./outputs.ts";
import { Results } from "./references.ts";
import type { ToolRegistry } from "./registry.ts";
import { parseArguments } from "./repair.ts";
import { type Selection, selectFiles } from "./selection.ts";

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

interface CallFiles {
  readonly opened: string[];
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
    const policy = POLICIES[options.profile ?? this.setting.profile];
    const findings = new Findings();
    const selections: Selection[] = [];
    // A tool that is given a scene finds its files itself.
    const opened: string[] = [];
    const files: CallFiles = { opened, outputs: new Outputs(this.workspace), written: [] };
    const expectBytes = (bytes: number): unknown => this.setting.engine.executorFor(bytes * PIXELS_PER_BYTE);
    let outcome: Outcome;
    let resolved: JsonObject | undefined;
    try {
      throwIfCancelled(options.signal);
      const { literal } = this.setting;
      const tool = this.toolNamed(name, given);
      if (tool.name !== name) findings.note(`Read ${name} as ${tool.name}: ${tool.summary}`);
      const parsed = typeof given === "string" && !literal ? await parseArguments(given, findings) : given;
      const args = readArguments(tool, parsed, { profile: policy.profile, results: this.results, findings, literal });
      for (const argument of args) {
        const { role } = argument.param;
        if (!role || role.kind === "output" || argument.value === undefined) continue;
        selections.push(await selectFiles(argument, { workspace: this.workspace, findings, expectBytes, literal }));
      }
      resolved = spelledOut(args, selections, this.workspace);
      const plan = await planScenes(args, selections, { tool, policy, findings, outputs: files.outputs });
      const result = await this.run(tool, args, plan, policy, findings, files, options);
      this.results.noteFiles(id, [tool.name, policy.profile, resolved], files.written);
      outcome = JSON.parse(JSON.stringify({ ok: true, id, ...result, ...findings.report() })) as Success;
    } catch (error) {
      outcome = { ok: false, id, error: toFailure(error) };
      for (const output of outputsNamed(given)) this.workspace.noteUnwritten(output);
    }
    files.outputs.close();
    this.results.keep(outcome);
    const read = selections.flatMap(({ items }) => items.filter(({ error }) => !error).map(({ path }) => path));
    return { outcome, resolved, inputs: unique([...read, ...opened.sort()]) };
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
    { scenes, broadcasts }: ScenePlan,
    policy: Policy,
    findings: Findings,
    { opened, outputs, written }: CallFiles,
    { signal, onProgress }: CallOptions,
  ): Promise<ReturnType<typeof assemble>> {
    const { engine, workspace } = this.setting;
    const grids = scenes.flatMap(({ inputs }) => inputs.flatMap(({ dataset }) => dataset?.grid ?? []));
    const expected = grids.reduce((sum, { width, height }) => sum + width * height, 0);
    const work = { scheduled: 0, done: 0 };
    const onWork = (scheduled: number, done: number): void => {
      work.scheduled += scheduled;
      work.done += done;
      if (done > 0) onProgress?.({ done: work.done, total: Math.max(expected, work.scheduled) });
    };
    const executor = engine.executorFor(expected);
    await executor.ready?.();
    const shared = {
      executor,
      policy,
      signal,
      onWork,
      findings,
      workspace,
      outputs,
      args,
      toolName: tool.name,
      windowSide: engine.options.windowSide,
    };
    const results = await mapInOrder(scenes, executor.capacity, async (scene) => {
      const turn = yieldIfBusy();
      if (turn) await turn;
      throwIfCancelled(signal);
      const context = new ToolContext({ ...shared, scene });
      const returned = await tool.run(scene.args, context);
      requireBoundedValue(returned, "the result");
      return { scene, returned, trace: context.trace };
    });
    const observations = results.flatMap(({ trace }) => [...trace.observations.values()]);
    for (const { dataset } of observations) opened.push(dataset.path);
    for (const file of results.flatMap(({ trace }) => trace.written)) written.push(file);
    if (policy.calibrated) {
      checkObservations(observations, findings);
      checkAgreement(args, observations, findings);
    }
    const result = assemble(tool, args, results, broadcasts);
    checkResult(result, broadcasts, findings);
    return result;
  }
}

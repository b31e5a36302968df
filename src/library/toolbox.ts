import type { Profile } from "../engine/policy.ts";
import { openToolbox as openInternal } from "../kits/open.ts";
import type { CallOptions } from "../toolbox/call/toolbox.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";
import { inputSchema, type JsonSchema } from "../toolbox/declare/schema.ts";
import { describeTool, type Kit, type Tool } from "../toolbox/declare/tool.ts";
import { checkedOptions } from "./options.ts";
import type { Exactly, ToolArguments, ToolName, ToolValue, TypedOutcome } from "./typed.ts";

export interface ToolboxOptions {
  /** The folders of inputs; by default the current one. */
  readonly data?: readonly string[];
  /** By default `earth-agent-out`. */
  readonly out?: string;
  readonly profile?: Profile;
  /** Worker threads; by default one for each core. */
  readonly workers?: number;
  /** A Redis or Valkey server, as `redis://HOST:PORT`, whose workers take the large jobs. */
  readonly queue?: string;
  /** Your own tools. */
  readonly kits?: readonly Kit[];
}

export interface ToolInfo {
  readonly name: string;
  readonly kit: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
}

export interface Toolbox {
  /** Never throws: a failure is an outcome. */
  call(
    name: string,
    args: Readonly<Record<string, unknown>>,
    options?: Pick<CallOptions, "profile" | "id" | "signal" | "onProgress">,
  ): Promise<Outcome>;
  tools(): ToolInfo[];
  /** Stops the worker threads and leaves the queue. While idle, neither keeps a process alive. */
  close(): Promise<void>;
}

export interface TypedToolbox extends Toolbox {
  /** As `call`, with the names, arguments and values of the built-in tools checked by the compiler. */
  run<Name extends ToolName, const Args extends ToolArguments<Name>>(
    name: Name,
    args: Exactly<Args, ToolArguments<Name>>,
    options?: Parameters<Toolbox["call"]>[2],
  ): Promise<TypedOutcome<ToolValue<Name, Args>>>;
}

export function toolInfo(tool: Tool): ToolInfo {
  return { name: tool.name, kit: tool.kit, description: describeTool(tool), inputSchema: inputSchema(tool) };
}

/** Calls read only under `data` and `out`, and may refer to the results of earlier calls. */
export function openToolbox(options?: ToolboxOptions): TypedToolbox {
  const { data, out, profile, workers, queue, kits } = checkedOptions(options);
  const toolbox = openInternal({ data, out, profile, workers, queue, kits });
  const call: Toolbox["call"] = (name, args, own) => toolbox.call(name, args, own);
  return {
    call,
    run: call as never,
    tools: () => toolbox.registry.list().map(toolInfo),
    close: () => toolbox.setting.engine.close(),
  };
}

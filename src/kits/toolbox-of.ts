import { Workspace, type WorkspaceOptions } from "../core/workspace.ts";
import { Engine, type EngineOptions } from "../engine/engine.ts";
import type { Profile } from "../engine/policy.ts";
import { ToolRegistry } from "../toolbox/call/registry.ts";
import { Toolbox } from "../toolbox/call/toolbox.ts";
import type { Kit } from "../toolbox/declare/tool.ts";
import { kitsAsReleased } from "./paper/as-released.ts";

export const DEFAULT_OUT = "earth-agent-out";

export interface ToolboxOptions extends Partial<WorkspaceOptions>, Pick<EngineOptions, "workers" | "queue"> {
  readonly profile?: Profile;
  /** More kits, beside the built-in ones. */
  readonly kits?: readonly Kit[];
  /** More kits, whose tools take the place of any others of the same name. */
  readonly replacements?: readonly Kit[];
  /** The only tools that may be called. */
  readonly tools?: readonly string[];
  /** Takes every call as written, as the paper's tools do: no patterns, references or repairs. */
  readonly literal?: boolean;
  /** An engine to share with other toolboxes; by default a new one. */
  readonly engine?: Engine;
}

function registryOf(builtIn: readonly Kit[], { kits = [], replacements = [], tools }: ToolboxOptions): ToolRegistry {
  const replaced = new Set(replacements.flatMap((kit) => kit.tools.map(({ name }) => name)));
  const kept = [...builtIn, ...kits].map((kit) => ({
    ...kit,
    tools: kit.tools.filter(({ name }) => !replaced.has(name)),
  }));
  const registry = new ToolRegistry([...kept, ...replacements]);
  return tools ? registry.only(tools) : registry;
}

/** It is confined to its folders unless told otherwise. */
export function toolboxOf(builtIn: readonly Kit[], options: ToolboxOptions): Toolbox {
  const { data = ["."], out = DEFAULT_OUT, outRoot, confined = true, profile = "standard", literal, workers } = options;
  return new Toolbox({
    registry: registryOf(profile === "earthbench" ? kitsAsReleased(builtIn) : builtIn, options),
    engine: options.engine ?? new Engine({ workers, queue: options.queue }),
    workspace: new Workspace({ data, out, outRoot, confined }),
    profile,
    literal,
  });
}

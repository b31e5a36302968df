import { Engine, type EngineOptions } from "../engine/engine.ts";
import type { Profile } from "../engine/policy.ts";
import { Catalogue } from "../toolbox/catalogue.ts";
import type { Kit } from "../toolbox/tool.ts";
import { Toolbox } from "../toolbox/toolbox.ts";
import { Workspace, type WorkspaceOptions } from "../toolbox/workspace.ts";
import { BUILT_IN_KITS } from "./all.ts";

export const DEFAULT_OUT = "earth-agent-out";

export interface ToolboxOptions extends Partial<WorkspaceOptions>, Pick<EngineOptions, "workers"> {
  readonly profile?: Profile;
  /** More kits, beside the built-in ones. */
  readonly kits?: readonly Kit[];
  /** An engine to share with other toolboxes; by default a new one. */
  readonly engine?: Engine;
}

/** A toolbox with the built-in kits. It is confined to its folders unless told otherwise. */
export function openToolbox(options: ToolboxOptions = {}): Toolbox {
  const {
    data = ["."],
    out = DEFAULT_OUT,
    outRoot,
    confined = true,
    profile = "standard",
    kits = [],
    workers,
  } = options;
  return new Toolbox({
    catalogue: new Catalogue([...BUILT_IN_KITS, ...kits]),
    engine: options.engine ?? new Engine({ workers }),
    workspace: new Workspace({ data, out, outRoot, confined }),
    profile,
  });
}

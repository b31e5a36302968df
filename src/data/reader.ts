import { Findings } from "../core/findings.ts";
import type { Workspace } from "../core/workspace.ts";
import { Computation } from "../engine/computation.ts";
import type { Engine } from "../engine/engine.ts";
import { POLICIES } from "../engine/policy.ts";
import { SceneIndex } from "./scenes/scene-index.ts";

/** What reading data takes, for the length of one call. A tool's context is one. */
export interface Reader {
  readonly engine: Computation;
  readonly findings: Findings;
  readonly workspace: Workspace;
  readonly scenes: SceneIndex;
  /** The files that the result rests on, sidecars included. A record fingerprints them. */
  readonly sources: Set<string>;
  readonly signal?: AbortSignal;
}

/** For reading outside a tool's call. */
export function openReader(workspace: Workspace, engine: Engine, signal?: AbortSignal): Reader {
  const computation = new Computation({ executor: engine.executorForCall(), policy: POLICIES.standard, signal });
  return {
    engine: computation,
    workspace,
    signal,
    findings: new Findings(),
    scenes: new SceneIndex(workspace),
    sources: new Set(),
  };
}

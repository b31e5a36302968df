import type { Findings } from "../core/findings.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Computation } from "../engine/computation.ts";
import type { SceneIndex } from "./scenes/scene-index.ts";

/** What reading data takes, for the length of one call. A tool's context is one. */
export interface Reader {
  readonly engine: Computation;
  readonly findings: Findings;
  readonly workspace: Workspace;
  readonly scenes: SceneIndex;
  /** The files that the result rests on, sidecars included. A record fingerprints them. */
  readonly sources: Set<string>;
}

import { randomInt } from "node:crypto";
import { unique } from "../core/collections.ts";
import { EarthAgentError, toFailure } from "../core/errors.ts";
import { requireBoundedValue } from "../core/limits.ts";
import { type Stamps, Workspace } from "../core/workspace.ts";
import { type CallOptions, Toolbox, type ToolboxSetting } from "../toolbox/call/toolbox.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";

/** What one client's calls pass through. Its results are its own. */
export interface Connection {
  readonly workspace: Workspace;
  call(name: string, args: unknown, options: CallOptions): Promise<Outcome>;
}

/** Clients share the folders, and each remembers only its own outputs. */
function ownWorkspace({ data, out }: Workspace): Workspace {
  return new Workspace({ data, out, confined: true });
}

/** For a client that the transport identifies: a process on stdio, or a session over HTTP. Ids are r1, r2 and so on. */
export function openConnection(setting: ToolboxSetting): Connection {
  return new Toolbox({ ...setting, workspace: ownWorkspace(setting.workspace) });
}

const REFERENCE_IDS = /(?<="\s*\$)r\d+(?=\s*[".[])/g;
const ID_DIGITS = 12;
const MOST_CHARACTERS_KEPT = 50_000_000;

interface Kept {
  readonly outcome: Outcome;
  readonly stamps: Stamps;
  readonly characters: number;
}

/**
 * For requests that nothing ties to a client, as in the 2026 revision over HTTP. Here the id itself is the handle:
 * it is random, and each call gets a toolbox that holds only the results which its arguments name.
 */
export class StatelessConnection implements Connection {
  readonly workspace: Workspace;
  /** In order of last use. */
  private readonly kept = new Map<string, Kept>();
  private characters = 0;

  constructor(private readonly setting: ToolboxSetting) {
    this.workspace = setting.workspace;
  }

  async call(name: string, args: unknown, options: CallOptions): Promise<Outcome> {
    const id = options.id ?? `r${randomInt(10 ** (ID_DIGITS - 1), 10 ** ID_DIGITS)}`;
    try {
      requireBoundedValue(args, "the arguments");
    } catch (error) {
      return { ok: false, id, error: toFailure(error) };
    }
    const workspace = ownWorkspace(this.workspace);
    const toolbox = new Toolbox({ ...this.setting, workspace });
    for (const named of unique(JSON.stringify(args).match(REFERENCE_IDS) ?? [])) {
      const earlier = this.kept.get(named);
      if (!earlier) return { ok: false, id, error: toFailure(unknownId(named)) };
      this.kept.delete(named);
      this.kept.set(named, earlier);
      toolbox.results.keep(earlier.outcome);
      workspace.inherit(earlier.stamps);
    }
    const outcome = await toolbox.call(name, args, { ...options, id });
    if (!options.id) this.keep(outcome, workspace.written);
    return outcome;
  }

  private keep(outcome: Outcome, stamps: Stamps): void {
    const characters = JSON.stringify([outcome, ...stamps]).length;
    for (const [id, oldest] of this.kept) {
      if (this.characters + characters <= MOST_CHARACTERS_KEPT) break;
      this.kept.delete(id);
      this.characters -= oldest.characters;
    }
    this.kept.set(outcome.id, { outcome, stamps, characters });
    this.characters += characters;
  }
}

function unknownId(id: string): EarthAgentError {
  return new EarthAgentError(
    "bad_reference",
    `The reference "$${id}" names no result that this server holds.`,
    `Ids here have ${ID_DIGITS} digits: copy the one that the earlier call returned, or repeat that call.`,
  );
}

import { type Command, InvalidArgumentError, Option } from "commander";
import { PROFILES, type Profile } from "../engine/policy.ts";

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

export interface CommonOptions {
  readonly data?: string[];
  readonly out: string;
  readonly profile?: Profile;
  readonly workers?: number;
  readonly queue?: string;
  readonly json?: boolean;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`}.`,
    );
  };
}

/** A sub-command with the common flags. */
export function addCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option("--data <dir>", "a folder of input files; repeatable (default: the current folder)", collect)
    .option("--out <dir>", "the folder for outputs", "earth-agent-out")
    .addOption(new Option("--profile <name>", "standard, or the numbers of the paper's tools").choices(PROFILES))
    .option("--workers <n>", "worker threads (default: one for each core)", wholeNumber(0, 256))
    .option("--json", "print only JSON on standard output");
}

/** A sub-command whose work can go to other machines. */
export function addQueueCommand(parent: Command, usage: string, description: string): Command {
  const help = "send large jobs to the workers of this Redis or Valkey server, as redis://HOST:PORT";
  return addCommand(parent, usage, description).option("--queue <url>", help);
}

/** The status to exit with once output has drained. */
export function finish(succeeded: boolean): void {
  process.exitCode = succeeded ? EXIT.done : EXIT.failed;
}

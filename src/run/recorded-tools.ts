import * as z from "zod";
import { groupBy, unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { optional, shaped } from "../toolbox/declare/params.ts";
import type { Kit, ToolDeclaration } from "../toolbox/declare/tool.ts";
import type { ToolFinished } from "./events.ts";

/** No built-in tool has two underscores together. */
export const isRemote = (tool: string): boolean => tool.includes("__");

/** Without quotes, since the first call may have had its numbers as text. */
const spelled = (args: object = {}): string =>
  JSON.stringify(
    Object.entries(args)
      .filter(([, value]) => value !== undefined)
      .sort(),
  ).replaceAll('"', "");

/**
 * Stands in for the tools of other MCP servers in a replay. They are not called again: they may change things, and a
 * record may come from anyone. Their recorded results hold only for the same arguments.
 */
export function recordedTools(steps: readonly ToolFinished[]): Kit {
  const remote = steps.filter(({ tool }) => isRemote(tool));
  const tools = [...groupBy(remote, ({ tool }) => tool)].map(([name, calls]): ToolDeclaration => {
    const keys = unique(calls.flatMap(({ resolved = {} }) => Object.keys(resolved)));
    return {
      name,
      summary: "A recorded result.",
      params: Object.fromEntries(keys.map((key) => [key, optional(shaped("", () => z.unknown()))])),
      run(args, { findings }) {
        const { outcome, resolved } = calls.shift() ?? {};
        if (!outcome?.ok || spelled(resolved) !== spelled(args))
          throw new EarthAgentError("remote_error", `${name} would get other arguments, and a replay calls no server.`);
        findings.note("Taken from the record: a replay calls no other server.");
        return outcome.value;
      },
    };
  });
  return { name: "recorded", summary: "", tools };
}

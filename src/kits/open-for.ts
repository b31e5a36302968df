import type { Toolbox } from "../toolbox/call/toolbox.ts";
import type { Kit } from "../toolbox/declare/tool.ts";
import { type ToolboxOptions, toolboxOf } from "./toolbox-of.ts";

/** These hold most of the tools, and a fraction of the code. The lightest come first. */
const LIGHT_KITS: readonly (() => Promise<Kit>)[] = [
  async () => (await import("./paper/statistics/kit.ts")).statisticsKit,
  async () => (await import("./paper/index/kit.ts")).indexKit,
  async () => (await import("./paper/inversion/kit.ts")).inversionKit,
  async () => (await import("./algebra/kit.ts")).algebraKit,
  async () => (await import("./grids/kit.ts")).gridsKit,
  async () => (await import("./zones/kit.ts")).zonesKit,
  async () => (await import("./time/kit.ts")).timeKit,
];

const QUERY_KIT = async (): Promise<Kit> => (await import("./query/kit.ts")).queryKit;

/** A toolbox for a process that calls one tool, where loading every kit could take longer than the call. */
export async function openToolboxFor(tool: string | undefined, options: ToolboxOptions): Promise<Toolbox> {
  for (const load of tool === "query" ? [QUERY_KIT] : tool ? LIGHT_KITS : []) {
    const kit = await load();
    if (kit.tools.some(({ name }) => name === tool)) return toolboxOf([kit], options);
  }
  return (await import("./open.ts")).openToolbox(options);
}

import type { Tool as ListedTool } from "@modelcontextprotocol/server";
import { lazy, unique } from "../core/collections.ts";
import { DATA_GUIDES } from "../kits/data/guides.ts";
import { callTool } from "../toolbox/call/indirect.ts";
import { ToolRegistry } from "../toolbox/call/registry.ts";
import type { ToolboxSetting } from "../toolbox/call/toolbox.ts";
import { inputSchema } from "../toolbox/declare/schema.ts";
import { describeTool, type ToolDeclaration, writesFiles } from "../toolbox/declare/tool.ts";
import { guideKit } from "./guides.ts";

/** What most questions need. Some clients take no more than 40 tools from all their servers together. */
const COMPACT_SET = [
  "query",
  "spectral_index",
  "band_math",
  "zonal_statistics",
  "find_files",
  "apply_cloud_mask",
  "calculate_batch_ndvi",
  "lst_single_channel",
  "calc_batch_image_mean",
  "calc_batch_image_max",
  "calculate_threshold_ratio",
  "calculate_tif_average",
  "calculate_tif_difference",
  "mean",
  "max_value_and_index",
  "compute_linear_trend",
  "mann_kendall_test",
];

/** What a server offers to every client. All tools can be called, whether listed or not. */
export interface Offer {
  readonly setting: ToolboxSetting;
  listed(): ListedTool[];
  isGuide(name: string): boolean;
}

function listing(tool: ToolDeclaration): ListedTool {
  const writes = tool === callTool || writesFiles(tool);
  const openWorldHint = ["search_catalog", "fetch_scenes"].includes(tool.name);
  return {
    name: tool.name,
    description: describeTool(tool),
    inputSchema: inputSchema(tool) as ListedTool["inputSchema"],
    // No call changes the data, but an output replaces an earlier one of its name.
    annotations: { readOnlyHint: !writes, destructiveHint: writes, idempotentHint: !writes, openWorldHint },
  };
}

/** `kits` names the kits to list whole, or is `["all"]`. Without it, a compact set is listed. */
export function makeOffer(setting: ToolboxSetting, kits?: readonly string[]): Offer {
  const { registry } = setting;
  const guides = guideKit(registry);
  const looking = [...DATA_GUIDES, ...guides.tools];
  const chosen = kits
    ? registry.list(kits.includes("all") ? undefined : unique(["query", "data", ...kits]))
    : COMPACT_SET.flatMap((name) => registry.list().filter((tool) => tool.name === name));
  return {
    setting: { ...setting, registry: new ToolRegistry([guides, ...registry.kits]) },
    listed: lazy(() => [...looking, ...chosen].map(listing)),
    isGuide: (name) => looking.some((tool) => tool.name === name),
  };
}

import * as z from "zod";
import { groupBy, range } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { Workspace } from "../core/workspace.ts";
import { summarizeData as summarize } from "../data/summary.ts";
import { describePreview, previewRaster } from "../render/preview.ts";
import type { ToolRegistry } from "../toolbox/call/registry.ts";
import { allRasters, folder, integer, optional, shaped, text } from "../toolbox/declare/params.ts";
import { signature } from "../toolbox/declare/schema.ts";
import { defineTool, describeTool, type Kit, type Tool, type ToolDeclaration } from "../toolbox/declare/tool.ts";

/** What a guide returns: words for the model, and perhaps pictures. */
export interface Guidance {
  readonly text: string;
  /** PNG files in base64. */
  readonly images?: readonly string[];
}

const MOST_MATCHES = 12;
const MOST_PREVIEWS = 4;
const SMALLEST_PREVIEW = 256;
/** Words are compared by their first letters, so that "temperatures" finds "temperature". */
const STEM_LENGTH = 6;
const FILLER = /^(an?|and|by|for|from|in|is|of|on|or|the|to|with|calc|calculate|compute)$/;

const summarizeData = defineTool({
  name: "summarize_data",
  summary: "What the data folders hold: a pattern for each group of rasters, with its dates, product, unit and grid.",
  details: "Call it first. The patterns can be given to any tool as they are.",
  params: { folder: optional(folder("One folder to look at; by default all the data folders.")) },
  async run(args, { workspace }): Promise<Guidance> {
    const scope = args.folder ? new Workspace({ data: [args.folder], out: workspace.out, confined: true }) : workspace;
    const places = `Data: ${workspace.data.join(", ")}\nOutputs go to: ${workspace.out}`;
    const prefix = args.folder ? workspace.nameOf(args.folder) : ".";
    return { text: `${places}\n${await summarize(scope, prefix === "." ? "" : `${prefix}/`)}` };
  },
});

const preview = defineTool({
  name: "preview_raster",
  summary: "A picture of a raster, with its legend.",
  details: "For looking only: take numbers from the other tools. Three or four bands are shown in colour.",
  params: {
    path: allRasters(`A raster or an earlier result; at most ${MOST_PREVIEWS} files.`, { apart: true }),
    bands: optional(shaped("One band, or red, green and blue, counted from 0.", () => z.array(z.int().min(0)))),
    colormap: optional(text("A Matplotlib name such as viridis, inferno, gray, RdBu or RdYlGn.")),
    range: optional(shaped("The values at the two ends of the scale.", () => z.tuple([z.number(), z.number()]))),
    size: integer("The most pixels on the longer side.", { default: 512, min: 16, max: 1024 }),
  },
  async run({ path: rasters, size, ...options }, context): Promise<Guidance> {
    if (rasters.length * size ** 2 > MOST_PREVIEWS * 512 ** 2 || rasters.length > MOST_PREVIEWS) {
      throw badArgument(
        `${plural(rasters.length, "picture")} of ${size} pixels would be too much for one reply.`,
        'Name fewer files, as in "$r1[0]".',
      );
    }
    const shown = await context.engine.each(rasters, async (raster) => {
      const picture = await previewRaster(raster, context.engine, {
        ...options,
        maxSide: size,
        minSide: SMALLEST_PREVIEW,
      });
      return { png: picture.png, legend: `${context.workspace.nameOf(raster.path)}: ${describePreview(picture)}` };
    });
    return {
      text: shown.map(({ legend }) => legend).join("\n"),
      images: shown.map(({ png }) => png.toString("base64")),
    };
  },
});

function stems(words: string): Set<string> {
  const found = words.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return new Set(
    found.filter((word) => !FILLER.test(word)).map((word) => word.replace(/(?<=...)s$/, "").slice(0, STEM_LENGTH)),
  );
}

/** Best first. A word counts for more in a name than in the details, and for more the fewer tools have it. */
function ranked(tools: readonly Tool[], query: string): Tool[] {
  const fields = tools.map((tool) => [describeTool(tool), tool.summary, tool.name].map(stems));
  const scores = tools.map(() => 0);
  for (const word of stems(query)) {
    const weights = fields.map((own) => own.findLastIndex((field) => field.has(word)) + 1);
    const rarity = Math.log(1 + tools.length / (weights.filter(Boolean).length || 1));
    for (const index of range(tools.length)) scores[index] = (scores[index] ?? 0) + (weights[index] ?? 0) * rarity;
  }
  return tools
    .map((tool, index) => ({ tool, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

function searchTools(registry: ToolRegistry): ToolDeclaration {
  return defineTool({
    name: "search_tools",
    summary: `Finds tools among all ${registry.list().length}, listed here or not. Run one with call_tool.`,
    details: `The kits: ${registry.kits.map(({ name, summary }) => `${name} (${summary.replace(/\.$/, "")})`).join("; ")}.`,
    params: {
      query: optional(text('A few words, such as "sea ice" or "trend". Without it, every tool is named.')),
      kit: optional(text("Only the tools of this kit.")),
    },
    run({ query, kit }): Guidance {
      const tools = registry.list(kit ? [kit.toLowerCase()] : undefined);
      const matches = ranked(tools, query ?? "").slice(0, MOST_MATCHES);
      if (matches.length > 0)
        return { text: matches.map((tool) => `${signature(tool)}\n  ${tool.summary}`).join("\n") };
      const lists = [...groupBy(tools, (tool) => tool.kit)].map(
        ([name, members]) => `${name}:\n${members.map((tool) => `  ${tool.name}: ${tool.summary}`).join("\n")}`,
      );
      return { text: [...(query ? ["No tool matches those words. These exist:"] : []), ...lists].join("\n") };
    },
  });
}

function describeTools(registry: ToolRegistry): ToolDeclaration {
  return defineTool({
    name: "describe_tools",
    summary: "The definition, units, conventions and parameters of some tools.",
    params: {
      names: shaped("The tools' names.", () => z.array(z.string()).min(1).max(MOST_MATCHES), { aliases: ["name"] }),
    },
    run({ names }): Guidance {
      const pages = names.map((name) => {
        const tool = registry.get(name);
        const params = Object.entries(tool.params).map(([key, { description }]) => `  ${key}: ${description}`);
        return [signature(tool), describeTool(tool), ...params].join("\n");
      });
      return { text: pages.join("\n\n") };
    },
  });
}

/** The server unwraps a call of this tool, so that it is the same as a direct call. Only a malformed one gets here. */
export const callTool = defineTool({
  name: "call_tool",
  summary: "Runs any tool by name, listed here or not. search_tools finds the names and parameters.",
  params: {
    name: text("The tool's name."),
    arguments: optional(
      shaped("Its arguments, as an object or as JSON text.", () => z.record(z.string(), z.unknown())),
    ),
  },
  run() {
    throw badArgument(
      "call_tool was not given a tool to run.",
      'Call it as {"name": "mean", "arguments": {"x": [1, 2]}}.',
    );
  },
});

/** The tools by which a client finds its way about the data and the catalogue. */
export function guideKit(registry: ToolRegistry): Kit {
  return {
    name: "guides",
    summary: "Finding data and tools, and looking at rasters.",
    tools: [summarizeData, searchTools(registry), describeTools(registry), callTool, preview],
  };
}

import * as z from "zod";
import { groupBy } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import type { Guidance } from "../kits/data/guides.ts";
import { describePreview, previewRaster } from "../render/preview.ts";
import { callTool, ranked, toolPage } from "../toolbox/call/indirect.ts";
import type { ToolRegistry } from "../toolbox/call/registry.ts";
import { allRasters, integer, optional, shaped, text } from "../toolbox/declare/params.ts";
import { signature } from "../toolbox/declare/schema.ts";
import { defineTool, type Kit, type ToolDeclaration } from "../toolbox/declare/tool.ts";

const MOST_MATCHES = 12;
const MOST_PREVIEWS = 4;
const SMALLEST_PREVIEW = 256;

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

function searchTools(registry: ToolRegistry): ToolDeclaration {
  return defineTool({
    name: "search_tools",
    summary: `Finds tools among all ${registry.list().length}, listed here or not. Run one with call_tool.`,
    details: `The kits: ${registry.kits
      .filter(({ tools }) => tools.some(({ hidden }) => !hidden))
      .map(({ name, summary }) => `${name} (${summary.replace(/\.$/, "")})`)
      .join("; ")}.`,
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
      return { text: names.map((name) => toolPage(registry.get(name))).join("\n\n") };
    },
  });
}

/** The tools by which a client finds its way about the catalogue. */
export function guideKit(registry: ToolRegistry): Kit {
  return {
    name: "guides",
    summary: "Finding tools, and looking at rasters.",
    tools: [searchTools(registry), describeTools(registry), callTool, preview],
  };
}

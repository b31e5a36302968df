import { badArgument } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { holdsFiles } from "../../core/inputs.ts";
import { asList } from "../../core/json.ts";
import { linesWithin } from "../../core/tokens.ts";
import type { Workspace } from "../../core/workspace.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import { resultLines } from "../../toolbox/call/result-text.ts";
import type { Success } from "../../toolbox/declare/outcome.ts";
import { folderOrFile, integer, optional, text } from "../../toolbox/declare/params.ts";
import { defineTool, type ToolDeclaration } from "../../toolbox/declare/tool.ts";

/** What a guide returns: words for the model, and perhaps pictures. */
export interface Guidance {
  readonly text: string;
  /** PNG files in base64. */
  readonly images?: readonly string[];
}

/** A pattern runs a guide once for each match. */
export function guidanceIn({ value }: Success): Required<Guidance> {
  const all = asList(value) as unknown as Guidance[];
  return { text: all.map(({ text }) => text).join("\n"), images: all.flatMap(({ images = [] }) => images) };
}

const PAGE_TOKENS = 3000;
const FOLDER_TOKENS = 2200;

const from = integer("The line to start at.", { default: 0, min: 0 });

function page(lines: readonly string[], start: number, heading: readonly string[] = []): Guidance {
  if (start > 0 && start >= lines.length) throw badArgument(`There are ${lines.length} lines.`, "from counts from 0.");
  const end = start + Math.max(1, linesWithin(lines.slice(start), PAGE_TOKENS).length);
  const more = end < lines.length ? [`… ${lines.length - end} more lines: call again with from=${end}.`] : [];
  return { text: [...heading, ...lines.slice(start, end), ...more].join("\n") };
}

/** A zipped shapefile is one file, and a packed scene is a folder. */
function isListed(path: string, workspace: Workspace): boolean {
  return holdsFiles(path) && (isFolder(path) || workspace.filesUnder(path).some(hasRasterExtension));
}

const summarizeData = defineTool({
  name: "summarize_data",
  hidden: true,
  summary: "What the data holds: variables, patterns of files, bands, dates, and the fields and values of zones.",
  params: {
    folder: optional(
      folderOrFile("One folder, to list all its files, or one file. By default all the data.", {
        aliases: ["path", "file"],
      }),
    ),
    from,
  },
  async run({ folder, from: start }, { workspace, profile }): Promise<Guidance> {
    if (folder && !isListed(folder, workspace))
      return page(await (await import("../../data/summary/one-file.ts")).describeFile(workspace, folder), start);
    const { entriesOf, summarizeData: summarize } = await import("../../data/summary.ts");
    const summary = (await summarize(workspace, { folder, profile, tokens: FOLDER_TOKENS })).split("\n");
    if (folder) return page([...summary, "All files:", ...entriesOf(workspace, folder).map(({ name }) => name)], start);
    return page([`Data: ${workspace.data.join(", ")}`, `Outputs go to: ${workspace.out}`, ...summary], start);
  },
});

const showResult = defineTool({
  name: "show_result",
  hidden: true,
  summary: "Shows the whole of a result that was cut short, a page at a time.",
  params: {
    result: { ...text('Such as "$r1" or "$r1.field".', { aliases: ["id", "reference"] }), verbatim: true },
    from,
  },
  run({ result, from: start }, context): Guidance {
    const reference = result.trim().replace(/^\$?/, "$");
    const found = context.lookUp(reference);
    if (!found) throw badArgument(`${reference} is no earlier result.`, 'Name one, such as "$r1".');
    const { heading, lines } = resultLines(found, (path) => context.workspace.nameOf(path));
    return page(lines, start, [`${reference} = ${heading}`]);
  },
});

/** For a model to look around with. They are unlisted, and their words get no id. */
export const DATA_GUIDES: readonly ToolDeclaration[] = [summarizeData, showResult];

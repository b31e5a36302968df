import { entriesIn } from "../../../core/inputs.ts";
import { byCodePoint } from "../../../core/text.ts";
import { folder } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";

export const fileList = defineTool({
  name: "get_filelist",
  summary: "The names of the files and folders directly in a folder.",
  details:
    "Names, not paths, sorted and without hidden ones. To pass files to another tool, a pattern or find_files is shorter.",
  params: { dir_path: folder('The folder; "." is the data folder.') },
  run: ({ dir_path }) =>
    entriesIn(dir_path)
      .map(({ name }) => name)
      .filter((name) => !name.startsWith("."))
      .sort(byCodePoint),
});

import { readdirSync } from "node:fs";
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
    readdirSync(dir_path)
      .filter((name) => !name.startsWith("."))
      .sort(byCodePoint),
});

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isFolder } from "../core/files.ts";
import { plural } from "../core/text.ts";
import type { Engine } from "../engine/engine.ts";
import { openToolboxFor } from "../kits/open-for.ts";
import type { Explanation } from "../query/query.ts";
import type { CommonOptions } from "./options.ts";
import { finish } from "./options.ts";
import { showOutcome } from "./outcome-view.ts";
import { interruptSignal, print, printJson, progressBar } from "./terminal.ts";

interface QueryOptions extends CommonOptions {
  readonly engine: Engine;
  readonly explain?: boolean;
  readonly outputPath?: string;
  readonly resultsPath?: string;
  readonly sentinel2Offset?: string;
}

function showExplanation({ sentence, files, passes }: Explanation): void {
  print(sentence);
  print(["", `Files (${files.length}):`, ...files.map((name) => `  ${name}`)].join("\n"));
  for (const [at, pass] of passes.entries())
    print(
      ["", `Pass ${at + 1}, over ${plural(pass.files, "raster")}:`, ...pass.computes.map((step) => `  ${step}`)].join(
        "\n",
      ),
    );
}

export async function queryCommand(expression: string, options: QueryOptions): Promise<void> {
  const { explain, outputPath, sentinel2Offset, json } = options;
  const searched = options.data?.find((path) => /\.json$/i.test(path) && !isFolder(path));
  const folders = options.data?.filter((path) => path !== searched);
  const data = folders?.length ? folders : undefined;
  const toolbox = await openToolboxFor("query", { ...options, data, confined: false });
  await toolbox.setting.engine.queue?.ready();
  const bar = progressBar("query");
  const args = {
    expression,
    explain,
    output_path: outputPath,
    results_path: options.resultsPath ?? (searched && existsSync(searched) ? resolve(searched) : searched),
    sentinel2_offset: sentinel2Offset && Number(sentinel2Offset),
  };
  const outcome = await toolbox.call("query", args, { signal: interruptSignal(), onProgress: bar.update });
  bar.close();
  if (json) printJson(outcome);
  else if (explain && outcome.ok) showExplanation(outcome.value as unknown as Explanation);
  else showOutcome(outcome);
  finish(outcome.ok);
}

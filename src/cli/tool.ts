import type { Command } from "commander";
import { EarthAgentError } from "../core/errors.ts";
import { isRecord, quote, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";
import type { Engine } from "../engine/engine.ts";
import { openToolboxFor } from "../kits/open-for.ts";
import { runBatch } from "../toolbox/call/batch.ts";
import type { Toolbox } from "../toolbox/call/toolbox.ts";
import { exactSchema, typeName } from "../toolbox/declare/schema.ts";
import { describeTool, type ToolDeclaration } from "../toolbox/declare/tool.ts";
import { offerRuntimes } from "./offer.ts";
import { type CommonOptions, finish } from "./options.ts";
import { showOutcome } from "./outcome-view.ts";
import { interruptSignal, print, printJson, progressBar } from "./terminal.ts";

interface ToolOptions extends CommonOptions {
  readonly engine: Engine;
  readonly args?: string;
  readonly batch?: string;
  readonly help?: boolean;
}

function usage(problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("usage", problem, fix);
}

/** `--file-list a.tif b.tif --uint8`: a flag takes the words up to the next flag, and alone it means true. */
function readFlags(words: readonly string[]): Record<string, unknown> {
  const values = new Map<string, string[]>();
  let current: string[] | undefined;
  for (const word of words) {
    const [, flag, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag) {
      const name = flag.replaceAll("-", "_");
      current = values.get(name) ?? [];
      values.set(name, current);
    } else if (!current)
      throw usage(`${quote(word)} follows no parameter.`, "Write parameters as --name value, or give --args.");
    if (!flag || inline !== undefined) current?.push(inline ?? word);
  }
  const read = (word: string): unknown =>
    /^([[{]|-?\.?\d|true$|false$)/.test(word) ? (tryParseJson(word) ?? word) : word;
  return Object.fromEntries(
    [...values].map(([name, given]) => [name, given.length > 1 ? given.map(read) : read(given[0] ?? "true")]),
  );
}

function readArgs(json = "{}"): Record<string, unknown> {
  const args = tryParseJson(json);
  if (isRecord(args)) return args;
  throw usage(
    `--args is not a JSON object: ${quote(json)}.`,
    `Write it as --args '{"x": [1, 2]}', or use a flag for each parameter.`,
  );
}

function toolHelp(tool: ToolDeclaration): string {
  const flags = Object.entries(tool.params).map(([name, param]) => {
    const presence = param.required
      ? "required"
      : param.default === undefined
        ? "optional"
        : `default ${JSON.stringify(param.default)}`;
    return `  --${name} <${typeName(exactSchema(param))}> (${presence})\n      ${param.description}`;
  });
  return [`Usage: earth-agent tool ${tool.name} [parameters] [options]`, "", describeTool(tool), "", ...flags].join(
    "\n",
  );
}

async function batch(toolbox: Toolbox, file: string): Promise<void> {
  const text = readText(file === "-" ? 0 : file);
  const bar = progressBar("batch");
  let succeeded = true;
  for await (const outcome of runBatch(toolbox, text, { signal: interruptSignal(), onProgress: bar.update })) {
    bar.close();
    printJson(outcome);
    succeeded &&= outcome.ok;
  }
  finish(succeeded);
}

export async function toolCommand(
  name: string | undefined,
  flags: readonly string[],
  options: ToolOptions,
  command: Command,
): Promise<void> {
  const toolbox = await openToolboxFor(name, { ...options, confined: false });
  if (options.help) return print(name ? toolHelp(toolbox.registry.get(name)) : command.helpInformation());
  if (options.batch && name) throw usage(`--batch cannot be combined with ${quote(name)}.`, "Give one or the other.");
  await toolbox.setting.engine.queue?.ready();
  if (options.batch) return batch(toolbox, options.batch);
  if (!name || name.startsWith("-"))
    throw usage("No tool is named.", 'Write "earth-agent tool NAME"; "earth-agent tools" lists the names.');
  const bar = progressBar(name);
  const args = { ...readArgs(options.args), ...readFlags(flags) };
  const signal = interruptSignal();
  offerRuntimes(signal);
  const outcome = await toolbox.call(name, args, { signal, onProgress: bar.update });
  bar.close();
  (options.json ? printJson : showOutcome)(outcome);
  finish(outcome.ok);
}

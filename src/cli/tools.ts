import { groupBy } from "../core/collections.ts";
import { openToolbox } from "../kits/open.ts";
import { toolInfo } from "../library/toolbox.ts";
import type { CommonOptions } from "./options.ts";
import { print, printJson, tell } from "./terminal.ts";

export function toolsCommand(options: CommonOptions & { readonly kit?: string }): void {
  const { registry } = openToolbox();
  const tools = registry.list(options.kit?.split(","));
  if (options.json) {
    printJson(tools.map(toolInfo));
    return;
  }
  for (const [kit, members] of groupBy(tools, (tool) => tool.kit)) {
    print(`${kit}: ${registry.kits.find(({ name }) => name === kit)?.summary}`);
    print(`${members.map(({ name, summary }) => `  ${name.padEnd(36)} ${summary}`).join("\n")}\n`);
  }
  tell('"earth-agent tool NAME --help" shows a tool\'s parameters.', "dim");
}

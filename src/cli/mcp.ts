import { once } from "node:events";
import { EarthAgentError } from "../core/errors.ts";
import type { Workspace } from "../core/workspace.ts";
import { PASSWORD_VARIABLE, parseQueueAddress } from "../engine/queue/address.ts";
import { openToolbox } from "../kits/open.ts";
import { type Address, addressAt } from "../mcp/address.ts";
import { clientConfigs } from "../mcp/client-config.ts";
import { makeOffer } from "../mcp/offer.ts";
import type { CommonOptions } from "./options.ts";
import { warnOfQueue } from "./queue.ts";
import { interruptSignal, print, printJson, tell } from "./terminal.ts";

interface McpOptions extends CommonOptions {
  readonly kits?: string;
  readonly http?: number;
  readonly host?: string;
  readonly printConfig?: boolean;
}

function addressOf({ http: port, host, printConfig }: McpOptions): Address | undefined {
  if (port === undefined && host !== undefined)
    throw new EarthAgentError("usage", "--host applies only to HTTP.", "Add --http PORT.");
  if (port === 0 && printConfig)
    throw new EarthAgentError("usage", "A client's configuration needs a fixed port.", "Give --http one such as 8808.");
  return port === undefined ? undefined : addressAt(port, host);
}

function printConfigs({ data, out }: Workspace, options: McpOptions, address?: Address): void {
  const { kits, profile, workers, json } = options;
  const queue = options.queue === undefined ? undefined : parseQueueAddress(options.queue);
  if (queue?.password) tell(`The queue's password is left out. Have the client set ${PASSWORD_VARIABLE}.`, "yellow");
  const flags = [
    ...data.flatMap((folder) => ["--data", folder]),
    ...Object.entries({ out, kits, profile, workers, queue: queue?.shown }).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}`, String(value)],
    ),
  ];
  const configs = clientConfigs(flags, address);
  if (json) printJson(configs);
  else
    print(
      configs
        .map(({ client, file, config }) => `${client}, in ${file}:\n${JSON.stringify(config, null, 2)}`)
        .join("\n\n"),
    );
}

export async function mcpCommand(options: McpOptions): Promise<void> {
  const address = addressOf(options);
  const { setting } = openToolbox({ ...options, kits: [] });
  const offer = makeOffer(setting, options.kits?.toLowerCase().match(/[^\s,]+/g) ?? undefined);
  if (options.printConfig) return printConfigs(setting.workspace, options, address);
  warnOfQueue(options);
  const signal = interruptSignal();
  const stopped = once(signal, "abort");
  const onerror = (error: Error): void => tell(`MCP: ${error.message}`, "yellow");
  if (!address) {
    if (process.stdin.isTTY)
      tell("Waiting for an MCP client on standard input. --print-config shows how to set one up.");
    return (await import("../mcp/stdio.ts")).serveOverStdio(offer, stopped, onerror);
  }
  const server = await (await import("../mcp/http.ts")).serveOverHttp(offer, address, onerror);
  if (options.json) printJson({ url: server.url });
  else tell(`Serving MCP at ${server.url}`);
  await stopped;
  await server.close();
}

import type { CallToolResult, Tool as RemoteTool } from "@modelcontextprotocol/client";
import { mapValues } from "../../core/collections.ts";
import type { McpServerEntry } from "../../core/config.ts";
import { EarthAgentError, messageOf } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { inputSchema } from "../declare/schema.ts";
import type { Kit, ToolDeclaration } from "../declare/tool.ts";
import { claimName, remoteParams } from "./params.ts";
import { RemoteServer } from "./server.ts";
import { resolveSettings } from "./settings.ts";

export interface McpServers {
  /** One for each server that started and has tools. */
  readonly kits: readonly Kit[];
  /** About the servers and tools that were left out. */
  readonly warnings: readonly string[];
  /** Ends the connections and the processes. It never throws. */
  close(): Promise<void>;
}

const LONGEST_PREFIX = 24;
const LONGEST_SUMMARY = 160;
const LONGEST_DETAILS = 2000;

function mapText(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, map));
  return isRecord(value) ? mapValues(value, (item) => mapText(item, map)) : value;
}

function textsOf({ content }: CallToolResult): string[] {
  return content.flatMap((part) => {
    if (part.type === "resource") return "text" in part.resource ? [part.resource.text] : [];
    return part.type === "text" ? [part.text] : part.type === "resource_link" ? [part.uri] : [];
  });
}

/** Data where the server gave any, so that later calls can refer to its parts. */
function resultValue(result: CallToolResult, findings: Findings): unknown {
  const { structuredContent: data, content } = result;
  const texts = textsOf(result);
  if (texts.length < content.length) findings.note("The server also sent an image, sound or file, which was left out.");
  // Servers must wrap a bare value in an object, and by custom call it `result`.
  if (data !== undefined) return isRecord(data) && Object.keys(data).join() === "result" ? data.result : data;
  const values = texts.map((text) => tryParseJson(text) ?? text);
  return values.length > 1 ? values : (values[0] ?? null);
}

function declare(server: RemoteServer, remote: RemoteTool, name: string): ToolDeclaration {
  const params = remoteParams(remote.inputSchema);
  const description = (remote.description || remote.title || remote.name).trim().replace(/\s+/g, " ");
  const sentence = /^.*?\.(?= |$)/.exec(description)?.[0] ?? description;
  const whole = sentence.length <= LONGEST_SUMMARY;
  const tool: ToolDeclaration = {
    name,
    summary: whole ? sentence : `${sentence.slice(0, LONGEST_SUMMARY)}…`,
    details: description.slice(whole ? sentence.length + 1 : 0, LONGEST_DETAILS),
    params,
    async run(args, { signal, findings }) {
      const given = Object.entries(params).filter(([key]) => args[key] !== undefined);
      const named = Object.fromEntries(given.map(([key, { remoteName }]) => [remoteName, args[key]]));
      const result = await server.call(remote.name, named, signal);
      if (!result.isError) return mapText(resultValue(result, findings), server.settings.hideKeys);
      throw new EarthAgentError(
        "remote_error",
        `${name} failed: ${server.shown(textsOf(result).join(" ") || "no reason given")}`,
      );
    },
  };
  inputSchema(tool); // A malformed schema must fail here, not in the middle of a run.
  return tool;
}

/**
 * Starts or reaches each server, and offers its tools as a kit, named `SERVER__TOOL`. It never throws: a server that
 * cannot be used becomes a warning, and one that fails later makes only its own calls fail.
 */
export async function connectMcpServers(
  servers: Readonly<Record<string, McpServerEntry>> = {},
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<McpServers> {
  const enabled = Object.entries(servers).filter(([, { disabled }]) => !disabled);
  const attempts = await Promise.all(
    enabled.map(async ([name, entry]) => {
      let server: RemoteServer | undefined;
      try {
        server = new RemoteServer(name, resolveSettings(entry));
        return { name, server, offered: await server.start(signal) };
      } catch (error) {
        return { name, problem: server?.explain(error) ?? messageOf(error), closed: server?.close() };
      }
    }),
  );
  const [kits, warnings]: [Kit[], string[]] = [[], []];
  const [prefixes, names] = [new Set<string>(), new Set<string>()];
  for (const { name, server, offered, problem } of attempts) {
    if (!server) {
      warnings.push(`The MCP server ${name} was left out: ${problem}`);
      continue;
    }
    const prefix = claimName(name, prefixes, LONGEST_PREFIX);
    const tools = offered.flatMap((remote) => {
      try {
        // No built-in tool has two underscores together.
        return [declare(server, remote, claimName(`${prefix}__${remote.name}`, names))];
      } catch {
        warnings.push(
          `A tool of the MCP server ${name} was left out for its malformed schema: ${server.shown(remote.name)}`,
        );
        return [];
      }
    });
    if (tools.length > 0) kits.push({ name: `mcp_${prefix}`, summary: `The tools of the MCP server ${name}.`, tools });
    else warnings.push(`The MCP server ${name} offers no tools.`);
  }
  const close = async (): Promise<void> => {
    await Promise.all(attempts.map(({ server, closed }) => server?.close() ?? closed));
  };
  return { kits, warnings, close };
}

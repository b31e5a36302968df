import { fileURLToPath } from "node:url";
import { builtFile } from "../core/assets.ts";
import { type Address, TOKEN_VARIABLE, urlOf } from "./address.ts";

export interface ClientConfig {
  readonly client: string;
  /** Where the client keeps it. */
  readonly file: string;
  readonly config: object;
}

/**
 * Configuration for each client. With an address, it points at a server that is already running; otherwise the client
 * starts one with `flags`. Paths are absolute, because clients start servers in a folder and with a PATH of their own.
 */
export function clientConfigs(flags: readonly string[], address?: Address): ClientConfig[] {
  const bin = fileURLToPath(new URL("../bin/earth-agent.js", builtFile("cli.js")));
  const started = { command: process.execPath, args: [bin, "mcp", ...flags] };
  /** `prefix` is how the client spells a reference to the environment. */
  const entry = (prefix: string): object => {
    if (!address) return { type: "stdio", ...started };
    const headers = address.token ? { Authorization: `Bearer \${${prefix}${TOKEN_VARIABLE}}` } : undefined;
    return { type: "http", url: urlOf(address), headers };
  };
  const under = (key: string, server: object): object => ({ [key]: { "earth-agent": server } });
  return [
    // Its file takes no address, so it always starts a server of its own.
    { client: "Claude Desktop", file: "claude_desktop_config.json", config: under("mcpServers", started) },
    { client: "Claude Code", file: ".mcp.json", config: under("mcpServers", entry("")) },
    { client: "Cursor", file: ".cursor/mcp.json", config: under("mcpServers", entry("env:")) },
    { client: "VS Code", file: ".vscode/mcp.json", config: under("servers", entry("env:")) },
  ];
}

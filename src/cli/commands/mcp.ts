import type { Command } from "commander";
import { addQueueCommand, wholeNumber } from "../options.ts";

export function addMcpCommand(program: Command): void {
  addQueueCommand(program, "mcp", "serve the tools to MCP clients, on standard input and output or over HTTP")
    .option("--kits <a,b>", 'list these kits whole, or "all" (default: a compact set, and tools to call the rest)')
    .option("--http <port>", "serve Streamable HTTP on this port; 0 picks a free one", wholeNumber(0, 65_535))
    .option(
      "--host <address>",
      "the address for --http (default: 127.0.0.1); beyond loopback it needs EARTH_AGENT_MCP_TOKEN",
    )
    .option("--print-config", "print configuration for Claude Desktop, Claude Code, Cursor and VS Code, and exit")
    .action(async (options) => (await import("../mcp.ts")).mcpCommand(options));
}

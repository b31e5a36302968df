import type { Command } from "commander";
import { addQueueCommand, wholeNumber } from "../options.ts";

export function addServeCommand(program: Command): void {
  addQueueCommand(program, "serve", "serve the web app: questions, maps, tools and past runs")
    .option("--port <n>", "the port; 0 picks a free one", wholeNumber(0, 65_535), 8807)
    .option("--host <address>", "the address (default: 127.0.0.1); beyond loopback it needs EARTH_AGENT_WEB_TOKEN")
    .option("--model <spec>", "as for ask (default: EARTH_AGENT_MODEL, the configuration, none)")
    .option("--base-url <url>", "the address of the model's server")
    .option("--max-upload <megabytes>", "the largest file that may be uploaded", wholeNumber(0), 2000)
    .action(async (options) => (await import("../serve.ts")).serveCommand(options));
}

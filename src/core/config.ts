import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { EarthAgentError, messageOf } from "./errors.ts";
import { readText } from "./text.ts";

const texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** Keys that only other clients know are ignored, so that an entry can be pasted from their files. */
const mcpServer = z
  .object({
    type: z.string().optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: texts.optional(),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    headers: texts.optional(),
    disabled: z.boolean().optional(),
    /** How long the server may stay silent, at its start or in a call. */
    timeoutSeconds: z.number().positive().max(86_400).optional(),
  })
  .refine(({ command, url }) => !command !== !url, 'give either "command" or "url"');

export type McpServerEntry = z.infer<typeof mcpServer>;

const webAddress = z.url({ protocol: /^https?$/ });

const catalog = z.strictObject({
  url: webAddress.optional(),
  /** Where its files lie: names of HTTPS hosts, or origins such as `http://localhost:9000`. */
  hosts: z.array(z.string().min(1)).optional(),
  /** A service like Planetary Computer's, which gives the tokens that those hosts ask for. */
  tokenUrl: webAddress.optional(),
});

export type CatalogEntry = z.infer<typeof catalog>;

const schema = z.strictObject({
  version: z.literal(1).default(1),
  /** As for `--model`. */
  model: z.string().optional(),
  /** As for `--base-url`; it applies only to the configured model. */
  baseUrl: z.url().optional(),
  /** Other MCP servers, whose tools join the agent's. */
  mcpServers: z.record(z.string(), mcpServer).optional(),
  /** STAC APIs beside the built-in ones. A model or a client can fetch only from these and their hosts. */
  catalogs: z.record(z.string(), z.union([catalog, z.literal(false)])).optional(),
});

export type Config = z.infer<typeof schema>;

/** Never the current folder: a downloaded data set must not be able to choose where keys are sent. */
export function configPath(): string {
  if (process.env.EARTH_AGENT_CONFIG) return process.env.EARTH_AGENT_CONFIG;
  const base =
    process.env.XDG_CONFIG_HOME || (process.platform === "win32" && process.env.APPDATA) || join(homedir(), ".config");
  return join(base, "earth-agent", "config.json");
}

/** Reads the named file, else the one that EARTH_AGENT_CONFIG names, else the user's own if there is one. */
export function loadConfig(named = process.env.EARTH_AGENT_CONFIG): Config {
  const path = named || configPath();
  if (!named && !existsSync(path)) return schema.parse({});
  const invalid = (problem: string): EarthAgentError =>
    new EarthAgentError(
      "bad_config",
      `The configuration file ${path} ${problem}.`,
      'It should be JSON such as {"version": 1, "model": "openai:gpt-5"}.',
    );
  if (!existsSync(path)) throw invalid("does not exist");
  let content: unknown;
  try {
    content = JSON.parse(readText(path));
  } catch (error) {
    // The parser's message quotes the file, which may hold secrets.
    throw invalid(
      `is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ""} (comments, trailing commas and text around the braces are not allowed)`,
    );
  }
  const { data, error } = schema.safeParse(content);
  if (data) return data;
  throw invalid(
    `is not valid: ${error.issues.map(({ path: place, message }) => [place.join("."), message].filter(Boolean).join(": ")).join("; ")}`,
  );
}

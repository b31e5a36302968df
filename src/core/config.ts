import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { EarthAgentError, messageOf } from "./errors.ts";
import { readText } from "./text.ts";

const schema = z.strictObject({
  version: z.literal(1).default(1),
  /** As for `--model`. */
  model: z.string().optional(),
  /** As for `--base-url`; it applies only to the configured model. */
  baseUrl: z.url().optional(),
});

export type Config = z.infer<typeof schema>;

/** Never the current folder: a downloaded data set must not be able to choose where keys are sent. */
export function defaultConfigPath(): string {
  const base =
    process.env.XDG_CONFIG_HOME || (process.platform === "win32" && process.env.APPDATA) || join(homedir(), ".config");
  return join(base, "earth-agent", "config.json");
}

/** Reads the named file, else the one that EARTH_AGENT_CONFIG names, else the user's own if there is one. */
export function loadConfig(named = process.env.EARTH_AGENT_CONFIG): Config {
  const path = named || defaultConfigPath();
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
    throw invalid(`is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ""}`);
  }
  const { data, error } = schema.safeParse(content);
  if (data) return data;
  throw invalid(
    `is not valid: ${error.issues.map(({ path: place, message }) => [place.join("."), message].filter(Boolean).join(": ")).join("; ")}`,
  );
}

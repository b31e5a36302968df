import { mapValues, unique } from "../../core/collections.ts";
import type { McpServerEntry } from "../../core/config.ts";
import { EarthAgentError } from "../../core/errors.ts";

/** `${NAME}`, `${env:NAME}` and `${NAME:-default}`, as other clients spell them. */
const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;
const NAMES_A_SECRET = /key|token|secret|passw|credential|auth|cookie|signature/i;
const SHORTEST_SECRET = 4;
/** Anything shorter could turn up in a result by chance, and hiding it there would change the data. */
const SHORTEST_IN_RESULTS = 8;

export interface Settings {
  /** With the environment's values put in. */
  readonly entry: McpServerEntry;
  /** For messages: hides all that might be a secret. */
  hideAll(text: string): string;
  /** For results, where a folder or a host must survive: hides what is named as a secret. */
  hideKeys(text: string): string;
}

function hider(secrets: readonly string[], shortest: number): (text: string) => string {
  const spellings = secrets
    .flatMap((secret) => [secret.trim(), secret.trim().replace(/^(bearer|basic|token) +/i, "")])
    .filter((secret) => secret.length >= shortest)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]);
  const longestFirst = unique(spellings).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

function groups(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, found = ""]) => found);
}

/** Puts the environment's values into a server's entry, and notes which of its parts must never be shown. */
export function resolveSettings(given: McpServerEntry): Settings {
  const named: [name: string, value: string][] = [];
  const expand = (text: string): string =>
    text.replace(VARIABLE, (_, name: string, fallback?: string) => {
      const value = process.env[name] || (fallback ?? process.env[name]);
      if (value === undefined) throw new EarthAgentError("bad_config", `the environment variable ${name} is not set.`);
      named.push([name, value]);
      return value;
    });
  const [args, env, headers] = [
    (given.args ?? []).map(expand),
    mapValues(given.env ?? {}, expand),
    mapValues(given.headers ?? {}, expand),
  ];
  const [command, cwd, url] = [given.command, given.cwd, given.url].map((text) => text && expand(text));
  named.push(...Object.entries(env), ...Object.entries(headers));
  const words = [...args, url ?? ""];
  for (const [index, word] of words.entries()) {
    if (/^-[\w-]+$/.test(word) && NAMES_A_SECRET.test(word)) named.push([word, args[index + 1] ?? ""]);
    for (const [, name = "", value = ""] of word.matchAll(/([\w-]+)(?:=|: )([^&#]+)/g)) named.push([name, value]);
    for (const password of groups(word, /:\/\/[^/@:]*:([^/@]+)@/g)) named.push(["password", password]);
  }
  // Some hosts put the key in the path.
  const inPath = groups(url ?? "", /(?<!\/)\/([^/?#]{16,})/g);
  const keys = named.filter(([name]) => NAMES_A_SECRET.test(name));
  return {
    entry: { ...given, command, args, env, cwd, url, headers },
    hideAll: hider([...named.map(([, value]) => value), ...inPath], SHORTEST_SECRET),
    hideKeys: hider(
      keys.map(([, value]) => value),
      SHORTEST_IN_RESULTS,
    ),
  };
}

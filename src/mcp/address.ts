import { isIPv4, isIPv6 } from "node:net";
import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";

export const ENDPOINT = "/mcp";
export const TOKEN_VARIABLE = "EARTH_AGENT_MCP_TOKEN";
const SHORTEST_TOKEN = 16;

/** Where the HTTP server listens, and the token that it then demands, if any. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly token?: string;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."));
}

export function urlOf({ host, port }: Address): string {
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${port}${ENDPOINT}`;
  if (host && URL.canParse(url)) return url;
  throw new EarthAgentError(
    "usage",
    `${quote(host)} is not an address.`,
    "Give --host one such as 127.0.0.1, without a port.",
  );
}

/** The token comes from the environment, where other users' process lists do not show it. */
export function addressAt(port: number, host = "127.0.0.1"): Address {
  const token = process.env[TOKEN_VARIABLE] || undefined;
  if (isLoopback(host) || (token && token.length >= SHORTEST_TOKEN)) return { host, port, token };
  throw new EarthAgentError(
    "usage",
    `Other machines could reach the server at ${quote(host)}, so it needs a token.`,
    `Set ${TOKEN_VARIABLE} to a secret of at least ${SHORTEST_TOKEN} characters, or leave --host out.`,
  );
}

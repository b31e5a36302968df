import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv4, isIPv6 } from "node:net";
import { EarthAgentError, messageOf } from "./errors.ts";
import { quote } from "./json.ts";

const SHORTEST_TOKEN = 16;

/** Where an HTTP server listens, and the token that it then demands, if any. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly token?: string;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."));
}

export function originOf({ host, port }: Address): string {
  const origin = `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (host && URL.canParse(origin)) return origin;
  throw new EarthAgentError(
    "usage",
    `${quote(host)} is not an address.`,
    "Give --host one such as 127.0.0.1, without a port.",
  );
}

/** The token comes from the environment, where other users' process lists do not show it. */
export function guardedAddress(tokenVariable: string, port: number, host = "127.0.0.1"): Address {
  const token = process.env[tokenVariable] || undefined;
  if (isLoopback(host) || (token && token.length >= SHORTEST_TOKEN)) return { host, port, token };
  throw new EarthAgentError(
    "usage",
    `Other machines could reach the server at ${quote(host)}, so it needs a token.`,
    `Set ${tokenVariable} to a secret of at least ${SHORTEST_TOKEN} characters, or leave --host out.`,
  );
}

/**
 * The names that a Host header may carry. Beyond loopback a server cannot know its names, and there the token stops a
 * page that has rebound one.
 */
export function ownHostnames(address: Address): string[] | undefined {
  if (!isLoopback(address.host)) return undefined;
  return ["localhost", "127.0.0.1", "[::1]", new URL(originOf(address)).hostname];
}

export function bearerToken(authorization = ""): string | undefined {
  return /^bearer +(.*)$/i.exec(authorization)?.[1];
}

export function isToken(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given ?? ""), digest(token));
}

/** Gives the address with the port that was really taken. */
export async function listen(server: Server, address: Address, portFlag: string): Promise<Address> {
  const origin = originOf(address);
  await once(server.listen(address.port, address.host), "listening").catch((error: unknown) => {
    const problem = `The server cannot listen at ${origin} (${messageOf(error)}).`;
    throw new EarthAgentError("io_error", problem, `Choose another port with ${portFlag}; 0 picks a free one.`);
  });
  return { ...address, port: (server.address() as AddressInfo).port };
}

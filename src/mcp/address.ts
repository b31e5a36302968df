import { type Address, guardedAddress, originOf } from "../core/listening.ts";

export type { Address };

export const ENDPOINT = "/mcp";
export const TOKEN_VARIABLE = "EARTH_AGENT_MCP_TOKEN";

export function urlOf(address: Address): string {
  return `${originOf(address)}${ENDPOINT}`;
}

export function addressAt(port: number, host?: string): Address {
  return guardedAddress(TOKEN_VARIABLE, port, host);
}

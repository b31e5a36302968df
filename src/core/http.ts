import type { Dispatcher } from "undici";
import { entryOf } from "./collections.ts";
import { EarthAgentError } from "./errors.ts";

/** To a proxy these would mean itself. */
const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];
const dispatchers = new Map<string, Dispatcher>();

/** A proxy is often given as a bare host and port. */
function proxyIn(variable: string): string | undefined {
  const given = (process.env[variable.toLowerCase()] || process.env[variable])?.trim();
  const address = given && (given.includes("://") ? given : `http://${given}`);
  if (!address || URL.canParse(address)) return address || undefined;
  throw new EarthAgentError("bad_config", `${variable} is not an address.`, "Write it as http://HOST:PORT.");
}

/** `fetch`, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose. Node's own ignores them. */
export const proxiedFetch: typeof fetch = async (input, init) => {
  const [httpProxy = "", httpsProxy = ""] = ["HTTP_PROXY", "HTTPS_PROXY"].map(proxyIn);
  const url = input instanceof Request ? input.url : String(input);
  if (!(httpProxy || httpsProxy) || THIS_MACHINE.includes(new URL(url).hostname)) return fetch(input, init);
  const undici = await import("undici");
  const dispatcher = entryOf(
    dispatchers,
    `${httpProxy} ${httpsProxy}`,
    // Many proxies open tunnels only to port 443.
    () => new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false }),
  );
  return (undici.fetch as unknown as typeof fetch)(input, { ...init, dispatcher } as RequestInit);
};

/** In milliseconds. Hugging Face gives only the seconds to its next window, as `t` in `RateLimit`. */
export function waitAskedFor(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? undefined;
  const reset = /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  const wait = [
    Number(headers.get("retry-after-ms") ?? undefined),
    1000 * Number(after),
    Date.parse(after ?? "") - Date.now(),
    1000 * (Number(reset) + 1),
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { type Address, bearerToken, isToken, ownHostnames } from "../core/listening.ts";

export const TOKEN_VARIABLE = "EARTH_AGENT_WEB_TOKEN";
const COOKIE = "earth-agent-token";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const hostOf = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

/** Lets in only the app's own page, and clients that are no browser. A page on another local port is foreign too. */
export function guard(address: Address): MiddlewareHandler {
  const [names, { token }] = [ownHostnames(address), address];
  return async (c, next) => {
    const refuse = (status: 401 | 403, message: string): Response => c.json({ message }, status, HEADERS);
    const [own, origin] = [hostOf(`http://${c.req.header("host")}`), c.req.header("origin")];
    if (!own || (names && !names.includes(own.hostname))) return refuse(403, "The Host is not this server's.");
    const fromElsewhere = /^(cross|same)-site$/.test(c.req.header("sec-fetch-site") ?? "") && c.req.path !== "/";
    if (fromElsewhere || (origin !== undefined && hostOf(origin)?.host !== own.host))
      return refuse(403, "Only the app's own page may call this server.");
    if (token && c.req.path === "/" && isToken(c.req.query("token"), token)) {
      setCookie(c, COOKIE, token, { httpOnly: true, sameSite: "Lax" });
      return c.redirect("/");
    }
    if (token && !isToken(bearerToken(c.req.header("authorization")) ?? getCookie(c, COOKIE), token))
      return refuse(401, `Open this address with /?token= and the value of ${TOKEN_VARIABLE} at its end.`);
    await next();
    for (const [name, value] of Object.entries(HEADERS)) if (!c.res.headers.has(name)) c.res.headers.set(name, value);
  };
}

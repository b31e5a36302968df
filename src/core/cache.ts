import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where models and optional runtimes are kept. Anything in it can be deleted and fetched again. */
export function cacheFolder(): string {
  const { EARTH_AGENT_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (EARTH_AGENT_CACHE) return resolve(EARTH_AGENT_CACHE);
  const base = XDG_CACHE_HOME || (process.platform === "win32" && LOCALAPPDATA) || join(homedir(), ".cache");
  return join(base, "earth-agent");
}

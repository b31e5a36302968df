import { once } from "node:events";
import { TOKEN_VARIABLE } from "../web/guard.ts";
import { serveWebApp, type WebOptions } from "../web/server.ts";
import type { CommonOptions } from "./options.ts";
import { warnOfQueue } from "./queue.ts";
import { interruptSignal, print, printJson, tell } from "./terminal.ts";

export async function serveCommand({ json, ...options }: CommonOptions & WebOptions): Promise<void> {
  const stopped = once(interruptSignal(), "abort");
  const { url, needsToken, close } = await serveWebApp({ ...options, onWarning: (warning) => tell(warning, "yellow") });
  if (json) printJson({ url });
  else print(`earth-agent is at ${url}`);
  if (needsToken) tell(`Open it once as ${url}?token=TOKEN, with the value of ${TOKEN_VARIABLE}.`);
  tell("Press Ctrl+C to stop.", "dim");
  warnOfQueue(options);
  await stopped;
  await close();
}

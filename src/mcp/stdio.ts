import { Console } from "node:console";
import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { openConnection } from "./connection.ts";
import type { Offer } from "./offer.ts";
import { createServer } from "./server.ts";

/** Serves the one client on standard input and output, until it goes or `stopped` settles. */
export async function serveOverStdio(
  offer: Offer,
  stopped: Promise<unknown>,
  onerror: (error: Error) => void,
): Promise<void> {
  // One line that a library logs would break the protocol.
  globalThis.console = new Console(process.stderr);
  const connection = openConnection(offer.setting);
  const handle = serveStdio(() => createServer(offer, connection), { onerror });
  await Promise.race([...["end", "close", "pause"].map((event) => once(process.stdin, event)), stopped]);
  await handle.close();
  process.stdin.destroy();
}

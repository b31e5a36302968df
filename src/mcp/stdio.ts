import { Console } from "node:console";
import { once } from "node:events";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { LIMITS } from "../core/limits.ts";
import { openConnection } from "./connection.ts";
import type { Offer } from "./offer.ts";
import { requestLines } from "./request-lines.ts";
import { createServer } from "./server.ts";

const INVALID_REQUEST = -32600;

/** Serves the one client on standard input and output, until it goes or `stopped` settles. */
export async function serveOverStdio(
  offer: Offer,
  stopped: Promise<unknown>,
  onerror: (error: Error) => void,
): Promise<void> {
  // One line that a library logs would break the protocol.
  globalThis.console = new Console(process.stderr);
  const connection = openConnection(offer.setting);
  const lines = requestLines((id, bytes) => {
    const message = `The request has ${bytes} bytes; the limit is ${LIMITS.requestBytes}. Use patterns and references.`;
    if (id === undefined) onerror(new Error(message));
    else transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } }).catch(onerror);
  });
  const transport = new StdioServerTransport(process.stdin.pipe(lines));
  const handle = serveStdio(() => createServer(offer, connection), { transport, onerror });
  // The transport pauses its input when it closes.
  await Promise.race([once(process.stdin, "end"), once(process.stdin, "close"), once(lines, "pause"), stopped]);
  await handle.close();
  process.stdin.destroy();
}

import { randomUUID } from "node:crypto";
import { createServer as createHttpServer, type ServerResponse } from "node:http";
import { hostHeaderValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { LIMITS } from "../core/limits.ts";
import { bearerToken, isToken, listen, ownHostnames } from "../core/listening.ts";
import { type Address, ENDPOINT, urlOf } from "./address.ts";
import { openConnection, StatelessConnection } from "./connection.ts";
import type { Offer } from "./offer.ts";
import { createServer } from "./server.ts";

export interface HttpServer {
  readonly url: string;
  close(): Promise<void>;
}

const SIZE_LIMIT = { maxRequestBodySize: LIMITS.requestBytes };
/** Clients often leave without ending their session, so the one unused for longest makes room. */
const MOST_SESSIONS = 256;

function refusal(message: string): object {
  return { jsonrpc: "2.0", id: null, error: { code: -32000, message } };
}

function refuse(response: ServerResponse, status: number, message: string): void {
  const challenge = status === 401 ? { "www-authenticate": "Bearer" } : {};
  response
    .writeHead(status, { "content-type": "application/json", ...challenge })
    .end(JSON.stringify(refusal(message)));
}

/** The sessions of the 2025 revisions. Each is a connection, and cancels its own calls. */
class Sessions {
  /** In order of last use. */
  private readonly open = new Map<string, WebStandardStreamableHTTPServerTransport>();

  constructor(private readonly offer: Offer) {}

  async handle(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) return (await this.begin()).handleRequest(request);
    const transport = this.open.get(id);
    if (!transport) return Response.json(refusal("The session has ended. Initialize a new one."), { status: 404 });
    this.open.delete(id);
    this.open.set(id, transport);
    return transport.handleRequest(request);
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.values()].map((transport) => transport.close()));
  }

  private async begin(): Promise<WebStandardStreamableHTTPServerTransport> {
    const transport = new WebStandardStreamableHTTPServerTransport({
      ...SIZE_LIMIT,
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id): Promise<void> => {
        this.open.set(id, transport);
        if (this.open.size > MOST_SESSIONS) await this.open.values().next().value?.close();
      },
    });
    const server = createServer(this.offer, openConnection(this.offer.setting));
    server.onclose = () => this.open.delete(transport.sessionId ?? "");
    await server.connect(transport);
    return transport;
  }
}

/** Streamable HTTP for clients of the 2025 and 2026 revisions, at one address. */
export async function serveOverHttp(
  offer: Offer,
  address: Address,
  onerror: (error: Error) => void,
): Promise<HttpServer> {
  const sessions = new Sessions(offer);
  const stateless = new StatelessConnection(offer.setting);
  const modern = createMcpHandler(() => createServer(offer, stateless), { ...SIZE_LIMIT, legacy: "reject", onerror });
  const fetch = async (request: Request): Promise<Response> =>
    (await isLegacyRequest(request, undefined, SIZE_LIMIT)) ? sessions.handle(request) : modern.fetch(request);
  const serve = toNodeHandler({ fetch }, { ...SIZE_LIMIT, onerror });

  const ownNames = ownHostnames(address);
  const guards = [...(ownNames ? [hostHeaderValidation(ownNames)] : []), localhostOriginValidation()];
  const server = createHttpServer((request, response) => {
    if (!guards.every((passes) => passes(request, response))) return;
    if (address.token && !isToken(bearerToken(request.headers.authorization), address.token))
      return refuse(response, 401, 'Send the server\'s token as "Authorization: Bearer TOKEN".');
    if (request.url?.replace(/\/?(\?.*)?$/, "") !== ENDPOINT)
      return refuse(response, 404, `The server is at ${ENDPOINT}.`);
    // The library would close the connection, and a client that is still sending would never hear why.
    if (Number(request.headers["content-length"]) > LIMITS.requestBytes)
      return refuse(response, 413, `A request may hold at most ${LIMITS.requestBytes} bytes.`);
    serve(request, response).catch(onerror);
  });
  return {
    url: urlOf(await listen(server, address, "--http")),
    async close() {
      server.close();
      await Promise.all([modern.close(), sessions.close()]);
      server.closeAllConnections();
    },
  };
}

import { pathToFileURL } from "node:url";
import { type CallToolResult, Server, type ServerContext } from "@modelcontextprotocol/server";
import { packageVersion } from "../core/assets.ts";
import type { Profile } from "../engine/policy.ts";
import { BRIEFINGS } from "../kits/briefing.ts";
import { unwrapped } from "../toolbox/call/indirect.ts";
import type { Progress } from "../toolbox/declare/outcome.ts";
import type { Connection } from "./connection.ts";
import type { Offer } from "./offer.ts";
import { guidanceReply, outcomeReply, readResource } from "./reply.ts";

const instructionsFor = (profile: Profile): string => `Tools for satellite rasters. Let them do every calculation.
- Call summarize_data first, for the names of variables, files and zones.
${BRIEFINGS[profile]}
- If no listed tool fits, use search_tools, then call_tool.
- Never copy numbers or paths between calls. Each result has an id; for the id r1, pass "$r1", or a part: "$r1[0]", "$r1[2:5]", "$r1.field", "$r1.dates", "$r1.years". Use the ids exactly as they are returned.
- Outputs go to the output folder, and no input is ever overwritten.
- A warning puts a number in doubt: resolve it or tell the user. preview_raster shows a raster.`;

const PROGRESS_INTERVAL_MS = 100;

/** Sends the first step at once and then a few a second, if the client asked for progress. */
function progressReporter({ mcpReq }: ServerContext): ((progress: Progress) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let next = 0;
  return ({ done, total }) => {
    if (performance.now() < next || mcpReq.signal.aborted) return;
    next = performance.now() + PROGRESS_INTERVAL_MS;
    const params = { progressToken, progress: done, total };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {}); // The client has gone.
  };
}

/**
 * The protocol's side of one connection. It is the SDK's low-level server, because the high-level one would reject
 * unlisted tools and loose arguments before the toolbox could mend them.
 */
export function createServer(offer: Offer, connection: Connection): Server {
  const { workspace } = connection;
  const server = new Server(
    { name: "earth-agent", version: packageVersion() },
    { capabilities: { tools: {}, resources: {} }, instructions: instructionsFor(offer.setting.profile) },
  );
  server.setRequestHandler("tools/list", () => ({ tools: offer.listed() }));
  server.setRequestHandler("tools/call", async ({ params }, context): Promise<CallToolResult> => {
    const [name, args] = unwrapped(params.name, params.arguments ?? {});
    const isGuide = offer.isGuide(name);
    const outcome = await connection.call(name, args, {
      // Looking around takes no number from the results.
      id: isGuide ? name : undefined,
      signal: context.mcpReq.signal,
      onProgress: progressReporter(context),
    });
    return isGuide && outcome.ok ? guidanceReply(outcome) : outcomeReply(name, outcome, workspace);
  });
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [
      {
        name: "output",
        uriTemplate: `${pathToFileURL(workspace.out).href}/{+path}`,
        description: "A file that a tool wrote.",
      },
    ],
  }));
  server.setRequestHandler("resources/read", ({ params }) => readResource(params.uri, workspace));
  return server;
}

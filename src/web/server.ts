import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import * as z from "zod";
import type { AskOptions } from "../agent/ask.ts";
import { listProviders } from "../agent/providers.ts";
import { builtFile, packageVersion } from "../core/assets.ts";
import { range } from "../core/collections.ts";
import { loadConfig } from "../core/config.ts";
import { type ErrorCode, toFailure } from "../core/errors.ts";
import { guardedAddress, listen, originOf } from "../core/listening.ts";
import { redact } from "../core/secrets.ts";
import { DEFAULT_OUT, openToolbox } from "../kits/open.ts";
import { METHODS } from "../query/compile.ts";
import { COLORMAP_NAMES, colormap } from "../render/colormaps.ts";
import { CLASS_COLOURS, OTHER_CLASS_COLOUR } from "../render/style.ts";
import { writeLandsatYear } from "../synthetic/landsat-year.ts";
import type { Setup } from "./api.ts";
import { lastWorkedOn } from "./desk.ts";
import { figureOfMap } from "./figure.ts";
import { folderRoutes } from "./folder-routes.ts";
import { toForm } from "./forms.ts";
import { guard, TOKEN_VARIABLE } from "./guard.ts";
import { Library, SYNTHETIC } from "./library.ts";
import { mapRoutes } from "./map-routes.ts";
import { checked } from "./requests.ts";
import { runRoutes } from "./run-routes.ts";
import { Runs } from "./runs.ts";
import { Subjects } from "./subjects.ts";
import { AlreadyThere } from "./transfers.ts";
import { landAround } from "./world.ts";

export interface WebOptions extends AskOptions {
  readonly port: number;
  readonly host?: string;
  /** The largest file that may be uploaded, in megabytes. */
  readonly maxUpload: number;
}

export interface WebServer {
  readonly url: string;
  readonly needsToken: boolean;
  close(): Promise<void>;
}

const PAGE_FILES = {
  "index.html": "text/html; charset=utf-8",
  "app.js": "text/javascript; charset=utf-8",
  "app.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};
const STATUSES: Partial<Record<ErrorCode, number>> = {
  forbidden_path: 403,
  not_found: 404,
  too_large: 413,
  internal: 500,
};

const degrees = z.coerce.number().min(-720).max(720);
const extent = z.tuple([degrees, degrees, degrees, degrees]);

function rampStops(name: string): [string, string[]] {
  const table = Buffer.from(colormap(name));
  return [name, range(16).map((stop) => `#${table.toString("hex", 3 * 17 * stop, 3 * 17 * stop + 3)}`)];
}

export async function serveWebApp({ port, host, maxUpload, data = ["."], ...options }: WebOptions): Promise<WebServer> {
  const address = guardedAddress(TOKEN_VARIABLE, port, host);
  const library = new Library(data, options.out ?? DEFAULT_OUT);
  const { engine, registry } = openToolbox({ ...options, data }).setting;
  const model = options.model || process.env.EARTH_AGENT_MODEL || loadConfig().model || "none";
  const runs = new Runs(library, engine, { ...options, model });
  const subjects = new Subjects(library, engine, (run) => runs.filesOf(run).workspace());
  const ramps = Object.fromEntries([...COLORMAP_NAMES, "RdBu_r", "Blues_r"].map(rampStops));
  const methods = Object.fromEntries([...METHODS].map(([name, { usage }]) => [name, usage]));

  const app = new Hono().use(guard(address));
  for (const [name, type] of Object.entries(PAGE_FILES)) {
    const content = readFileSync(builtFile(`web/${name}`), "utf8");
    app.get(name === "index.html" ? "/" : `/${name}`, (c) => c.body(content, 200, { "content-type": type }));
  }
  app.get("/api/setup", () => {
    const folders = library.folders();
    const fixed = {
      version: packageVersion(),
      model,
      providers: listProviders(),
      uploadMegabytes: maxUpload,
      ramps,
      classColours: [...CLASS_COLOURS.slice(0, 9), OTHER_CLASS_COLOUR],
      methods,
    };
    return Response.json({ ...fixed, folders, lastFolder: lastWorkedOn(library, folders) } satisfies Setup);
  });
  app.get("/api/tools", () => Response.json(registry.list().map(toForm)));
  app.get("/api/world", async (c) => c.json(await landAround(checked(extent, c.req.query("box")?.split(",")))));
  app.post("/api/synthetic", async (c) => {
    const folder = join(library.out, SYNTHETIC);
    await writeLandsatYear(folder);
    return c.json({ folder });
  });
  app.route("/api", folderRoutes(subjects, maxUpload));
  app.route("/api", mapRoutes(subjects));
  app.post("/api/figure", (c) => figureOfMap(c, subjects, runs));
  app.route("/api/runs", runRoutes(subjects, runs));
  app.notFound((c) => c.json({ message: "There is nothing at this address." }, 404));
  app.onError((error) => {
    const { code, message } = toFailure(error);
    const isReplaceable = error instanceof AlreadyThere ? error.isReplaceable : undefined;
    return Response.json({ code, message: redact(message), isReplaceable }, { status: STATUSES[code] ?? 400 });
  });

  // A large upload may take longer than Node's five minutes.
  const server = createServer({ requestTimeout: 0 }, getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return {
    url: `${originOf(await listen(server, address, "--port"))}/`,
    needsToken: address.token !== undefined,
    async close() {
      server.close();
      await runs.close();
      server.closeAllConnections();
      await engine.close();
    },
  };
}

import { createReadStream } from "node:fs";
import { extname, resolve } from "node:path";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import type { Library } from "./library.ts";
import { boxesOnMap, detectionsOf } from "./overlays.ts";
import { bodyOf, checked, path } from "./requests.ts";
import { imageOf, runContents } from "./run-contents.ts";
import type { Runs } from "./runs.ts";
import { archive } from "./transfers.ts";

const UPDATE_MS = 80;
const SHOWN_TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".webp": "image/webp",
};
/** A tool or a model named and filled these files, so they run no script and have an origin of their own. */
const SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";

const number = z.number();
const scope = z.object({
  folder: path,
  area: z.object({ frame: z.string(), extent: z.tuple([number, number, number, number]) }).optional(),
});
const question = scope.extend({ question: z.string(), withModel: z.boolean(), follows: z.string().optional() });
const call = scope.extend({ tool: z.string(), args: z.record(z.string(), z.json()) });

function send(content: Readable, headers: Record<string, string>): Response {
  return new Response(Readable.toWeb(content) as ReadableStream, { headers });
}

function sendFile(file: string): Response {
  const type = SHOWN_TYPES[extname(file).toLowerCase()] ?? "application/octet-stream";
  return send(createReadStream(file), { "content-type": type, "content-security-policy": SANDBOX });
}

export function runRoutes(library: Library, runs: Runs): Hono {
  const app = new Hono();
  app.get("/", (c) => c.json(runs.list()));
  app.post("/ask", async (c) => c.json({ id: await runs.ask(await bodyOf(c, question), c.req.raw.signal) }));
  app.post("/call", async (c) => {
    const { tool, args, ...where } = await bodyOf(c, call);
    return c.json({ id: await runs.call(tool, args, where, c.req.raw.signal) });
  });
  app.get("/:id", (c) => Response.json(runs.view(c.req.param("id"))));
  app.post("/:id/replay", async (c) => c.json({ id: await runs.replay(c.req.param("id")) }));
  app.post("/:id/stop", async (c) => {
    await runs.stop(c.req.param("id"));
    return c.json({});
  });
  // Every message is the whole run, so a page that reloads or reconnects has caught up with the first.
  app.get("/:id/updates", (c) => {
    const id = c.req.param("id");
    runs.folderOf(id);
    return streamSSE(c, async (stream) => {
      while (!stream.aborted) {
        const view = runs.view(id);
        const next = view.status === "running" ? runs.changed(id) : undefined;
        await stream.writeSSE({ data: JSON.stringify(view) });
        if (!next) return;
        await Promise.all([next, setTimeout(UPDATE_MS)]);
      }
    });
  });
  app.get("/:id/contents", async (c) =>
    Response.json(await runContents(library, c.req.param("id"), runs.record(c.req.param("id")))),
  );
  app.get("/:id/boxes/:step", async (c) => {
    const record = runs.record(c.req.param("id"));
    const step = record.events
      .filter((event) => event.type === "tool_finished")
      .findLast(({ outcome }) => outcome.id === c.req.param("step"));
    const found = step && detectionsOf(step);
    const image = found && (await imageOf(library, record, found));
    if (!image) throw new EarthAgentError("not_found", "That step has no boxes on an image that is still there.");
    const shown = await library.open(checked(path, c.req.query("on")));
    return Response.json(await boxesOnMap(found, image.raster.grid, shown.raster.grid));
  });
  app.get("/:id/report", async (c) => sendFile(library.existing(await runs.report(c.req.param("id")))));
  app.get("/:id/archive", async (c) => {
    const id = c.req.param("id");
    await runs.report(id).catch(() => {}); // A run is worth having without its report.
    const zip = Readable.from(archive(library, runs.folderOf(id)), { objectMode: false });
    return send(zip, { "content-type": "application/zip", "content-disposition": `attachment; filename="${id}.zip"` });
  });
  app.get("/:id/file", (c) => {
    const folder = runs.folderOf(c.req.param("id"));
    const file = library.existing(library.within(folder).readable(resolve(folder, checked(path, c.req.query("path")))));
    if (isFolder(file)) throw new EarthAgentError("not_found", `${file} is a folder.`, "Name a file of the run.");
    return sendFile(file);
  });
  return app;
}

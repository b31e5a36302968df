import { resolve } from "node:path";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { send, sendFile } from "./replies.ts";
import { bodyOf, pathIn, scope } from "./requests.ts";
import { runContents } from "./run-contents.ts";
import type { Runs } from "./runs.ts";
import { stepRoutes } from "./step-routes.ts";
import type { Subjects } from "./subjects.ts";
import { archive } from "./transfers.ts";

const UPDATE_MS = 80;
const question = scope.extend({
  question: z.string(),
  withModel: z.boolean(),
  model: z.string().optional(),
  follows: z.string().optional(),
});
const call = scope.extend({ tool: z.string(), args: z.record(z.string(), z.json()) });

export function runRoutes(subjects: Subjects, runs: Runs): Hono {
  const { library } = subjects;
  const app = new Hono();
  app.get("/", (c) => c.json(runs.list(c.req.query("search"))));
  app.post("/ask", async (c) => c.json({ id: await runs.ask(await bodyOf(c, question)) }));
  app.post("/call", async (c) => {
    const { tool, args, ...where } = await bodyOf(c, call);
    return c.json({ id: await runs.call(tool, args, where) });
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
  app.get("/:id/contents", async (c) => Response.json(await runContents(subjects, runs, c.req.param("id"))));
  app.route("/", stepRoutes(subjects, runs));
  app.get("/:id/report", async (c) => sendFile(library.existing(await runs.report(c.req.param("id")))));
  app.get("/:id/archive", async (c) => {
    const id = c.req.param("id");
    await runs.report(id).catch(() => {}); // A run is worth having without its report.
    const zip = Readable.from(archive(library, runs.folderOf(id)), { objectMode: false });
    return send(zip, { "content-type": "application/zip", "content-disposition": `attachment; filename="${id}.zip"` });
  });
  app.get("/:id/file", (c) => {
    const folder = runs.folderOf(c.req.param("id"));
    const file = library.existing(library.within(folder).readable(resolve(folder, pathIn(c, "path"))));
    if (isFolder(file)) throw new EarthAgentError("not_found", `${file} is a folder.`, "Name a file of the run.");
    return sendFile(file);
  });
  return app;
}

import { type Context, Hono } from "hono";
import { EarthAgentError } from "../core/errors.ts";
import type { Owned } from "../data/fields/extents.ts";
import { drawZoneMap } from "../render/zone-map.ts";
import { keyChart } from "../report/key-chart.ts";
import { readZones, type ZoneTable, zoneTableOf } from "../report/zone-table.ts";
import { formatCsv } from "../vector/table.ts";
import type { VectorLayer } from "../vector/types.ts";
import { boxesOnMap, type Detections, detectionsOf, zonesOnMap } from "./overlays.ts";
import { sendFigure } from "./replies.ts";
import { sourceIn } from "./requests.ts";
import { imageOf } from "./run-contents.ts";
import type { Runs } from "./runs.ts";
import type { Subjects } from "./subjects.ts";
import { rowsOf } from "./tables.ts";

const lacking = (what: string): EarthAgentError => new EarthAgentError("not_found", `That step has no ${what}.`);

/** What a step found, and the image that it found it in. */
export async function boxesOf(
  { library }: Subjects,
  runs: Runs,
  run: string,
  id: string,
): Promise<[Detections, Owned]> {
  const step = runs.step(run, id);
  const found = detectionsOf(step.finished);
  const image = found && (await imageOf(library, runs.record(run), step));
  if (!image) throw lacking("boxes on an image that is still there");
  return [found, image.raster];
}

/** One step's result as a table, a chart or shapes. */
export function stepRoutes(subjects: Subjects, runs: Runs): Hono {
  const runOf = (c: Context): string => c.req.param("id") ?? "";
  const stepOf = (c: Context): ReturnType<Runs["step"]> => runs.step(runOf(c), c.req.param("step") ?? "");

  async function zonesOf(c: Context): Promise<[VectorLayer, ZoneTable]> {
    const table = zoneTableOf(stepOf(c));
    if (!table) throw lacking("zones");
    return [await readZones(table, runs.filesOf(runOf(c))), table];
  }

  return new Hono()
    .get("/:id/rows/:step", (c) => Response.json(rowsOf(stepOf(c).finished.outcome)))
    .get("/:id/table/:step", async (c) =>
      c.body(await formatCsv(rowsOf(stepOf(c).finished.outcome)), 200, { "content-type": "text/csv; charset=utf-8" }),
    )
    .get("/:id/chart/:step", async (c) => {
      const [drawn] = await keyChart([stepOf(c)]);
      if (!drawn) throw lacking("series to chart");
      return sendFigure(drawn.figure, c.req.query("format"));
    })
    .get("/:id/zone-map/:step", async (c) => {
      const [layer, { column, groupBy }] = await zonesOf(c);
      return sendFigure(await drawZoneMap(layer, column, { groupBy }), c.req.query("format"));
    })
    .get("/:id/zones/:step", async (c) =>
      Response.json(await zonesOnMap(...(await zonesOf(c)), await subjects.open(sourceIn(c, "on")))),
    )
    .get("/:id/boxes/:step", async (c) => {
      const boxes = await boxesOf(subjects, runs, runOf(c), stepOf(c).id);
      return Response.json(await boxesOnMap(...boxes, await subjects.open(sourceIn(c, "on"))));
    });
}

import type { Context } from "hono";
import * as z from "zod";
import { mapInOrder } from "../core/collections.ts";
import { applyAffine } from "../core/grid.ts";
import { onGrid } from "../data/fields/regrid.ts";
import { openZones } from "../data/zones.ts";
import { drawFieldMap } from "../render/map.ts";
import { mapRings } from "../vector/geometry.ts";
import type { Shape } from "../vector/types.ts";
import { placementOf, toPixel } from "./frames.ts";
import { sendFigure } from "./replies.ts";
import { bandsOf, bodyOf, path, source, style } from "./requests.ts";
import type { Runs } from "./runs.ts";
import { boxesOf } from "./step-routes.ts";
import type { Subject, Subjects } from "./subjects.ts";

const drawn = z.object({ source, style });
const request = drawn.extend({
  title: z.string(),
  /** Of the style's classes, or of its three bands. */
  names: z.array(z.string()),
  under: drawn.optional(),
  boundaries: z.array(z.object({ path, field: z.string().optional() })),
  boxes: z.array(z.object({ run: z.string(), step: z.string() })).default([]),
  format: z.enum(["png", "svg"]),
});

/** A step's boxes in a subject's pixels. None where its image is in other coordinates. */
async function boxesOn({ grid }: Subject, [{ boxes }, image]: Awaited<ReturnType<typeof boxesOf>>): Promise<Shape[]> {
  const [from, to] = [await placementOf(image.grid), await placementOf(grid)];
  if (from.frame.id !== to.frame.id) return [];
  return boxes.map((box) =>
    mapRings(box, (ring) => ring.map((pixel) => toPixel(to, applyAffine(from.transform, pixel)))),
  );
}

/** The page's map as a figure, over the whole of its top raster. */
export async function figureOfMap(c: Context, subjects: Subjects, runs: Runs): Promise<Response> {
  const { title, names, under, boundaries, boxes, format, ...top } = await bodyOf(c, request);
  const open = (layer: z.infer<typeof drawn>): Promise<Subject> =>
    subjects.open(layer.source, bandsOf(layer.source, layer.style.bands));
  const [subject, reader] = [await open(top), subjects.reader()];
  const { raster, name, dates } = subject;
  const classes =
    top.style.classes && Object.fromEntries(top.style.classes.map((value, at) => [value, names[at] ?? ""]));
  const fields = subject.fields.map((field) => ({ ...field, meaning: { ...field.meaning, classes } }));
  const below = under && {
    ...under,
    fields: await mapInOrder((await open(under)).fields, 1, (field) => onGrid(field, subject, reader)),
  };
  const zones = await mapInOrder(boundaries, 1, (each) =>
    openZones(subjects.library.existing(each.path), subject, { group_by: each.field }, reader),
  );
  const found = await mapInOrder(boxes, 1, async ({ run, step }) =>
    boxesOn(subject, await boxesOf(subjects, runs, run, step)),
  );
  const composite = raster && fields.length === 3 ? { raster, names } : undefined;
  const figure = await drawFieldMap(
    { fields, source: name, description: title, style: top.style, under: below, composite },
    reader.engine,
    {
      title: [title, dates[0]].filter(Boolean).join(", "),
      boundaries: [...zones.flatMap(({ shapes }) => shapes), ...found.flat()],
    },
  );
  return sendFigure(figure, format);
}

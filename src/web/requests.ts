import type { Context } from "hono";
import * as z from "zod";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { tryParseJson } from "../core/json.ts";
import { requireBoundedValue, requireWithin } from "../core/limits.ts";
import type { Source } from "./api.ts";

export const path = z.string().regex(/^[^\0]+$/);

export const point = z.tuple([z.number(), z.number()]);
export const ring = z.array(point).min(3);
export const index = z.coerce.number().int().min(0).max(1e6);

const area = z.union([
  z.object({ ring }),
  z.object({ zone: z.object({ path, field: z.string().optional(), name: z.string() }) }),
  z.object({ frame: z.string(), extent: z.tuple([z.number(), z.number(), z.number(), z.number()]) }),
]);
export const scope = z.object({ folder: path, area: area.optional() });

export const source = z.object({
  path,
  band: index.optional(),
  parts: z
    .array(z.object({ path, band: index }))
    .min(1)
    .optional(),
  query: z.object({ expression: z.string(), run: z.string().optional(), slice: index }).optional(),
});

export const bands = z.union([z.array(index).length(1), z.array(index).length(3)]);

export const style = z
  .object({
    bands,
    ranges: z.array(point),
    ramp: z.string().optional(),
    fill: z.number().optional(),
    classes: z.array(z.number()).max(256).optional(),
    colours: z.array(z.string().regex(/^#[\da-f]{6}([\da-f]{2})?$/i)).optional(),
  })
  .refine((given) => given.ranges.length === given.bands.length, "give one range for each band");

/** A source that is one date of a file has that band, whichever the style names. */
export function bandsOf({ band }: Source, shown: readonly number[]): readonly number[] {
  return band === undefined ? shown : [band];
}

/** A path that the address gives under this name. */
export function pathIn({ req }: Context, name: string): string {
  return checked(path, req.query(name));
}

/** A source that the address gives: its path under this name, and anything more as JSON under `source`. */
export function sourceIn(c: Context, name: string): Source {
  return checked(source, { ...(tryParseJson(c.req.query("source") ?? "{}") as object), path: c.req.query(name) });
}

export function checked<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw badArgument(`The request is not valid: ${z.prettifyError(error)}.`, "Reload the page.");
}

export async function bodyOf<T>({ req }: Context, schema: z.ZodType<T>): Promise<T> {
  const bytes = Number(req.header("content-length"));
  if (Number.isNaN(bytes)) throw new EarthAgentError("too_large", "A request must state its length.");
  requireWithin("requestBytes", bytes, "The size in bytes of the request", "Name files by a pattern.");
  const body = tryParseJson(await req.text());
  requireBoundedValue(body, "the request");
  return checked(schema, body);
}

import type { Context } from "hono";
import * as z from "zod";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { tryParseJson } from "../core/json.ts";
import { requireBoundedValue, requireWithin } from "../core/limits.ts";

export const path = z.string().regex(/^[^\0]+$/);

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

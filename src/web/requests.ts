import type { Context } from "hono";
import * as z from "zod";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { tryParseJson } from "../core/json.ts";

const LARGEST_BODY = 4e6;

export const path = z.string().regex(/^[^\0]+$/);

export function checked<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw badArgument(`The request is not valid: ${z.prettifyError(error)}.`, "Reload the page.");
}

export async function bodyOf<T>({ req }: Context, schema: z.ZodType<T>): Promise<T> {
  if (!(Number(req.header("content-length")) <= LARGEST_BODY))
    throw new EarthAgentError("too_large", "A request must state its length, and that must be under 4 MB.");
  return checked(schema, tryParseJson(await req.text()));
}

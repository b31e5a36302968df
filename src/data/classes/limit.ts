import type { EarthAgentError } from "../../core/errors.ts";
import { badArgument } from "../../core/errors.ts";

export const MOST_CLASSES = 1000;

export function notClasses(what: string): EarthAgentError {
  return badArgument(
    `${what} has more than ${MOST_CLASSES} distinct values, so they are not classes.`,
    "Make classes with reclassify or band_math first.",
  );
}

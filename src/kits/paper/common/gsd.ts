import { badArgument } from "../../../core/errors.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { number, optional } from "../../../toolbox/declare/params.ts";
import { type Annotated, annotated } from "../../../toolbox/declare/tool.ts";

export const optionalGsd = optional(number("Metres per pixel. Without it the area is in pixels."));

export function checkGsd(gsd: number, context: ToolContext): void {
  if (gsd <= 0 && context.profile === "standard")
    throw badArgument(`gsd is ${gsd}.`, "Give the metres per pixel, above 0.");
}

export function areaOf(pixels: number, gsd: number | undefined, context: ToolContext): Annotated {
  if (gsd === undefined) return annotated(pixels, { unit: "pixels" });
  checkGsd(gsd, context);
  return annotated(pixels * gsd * gsd, { unit: "m²" });
}

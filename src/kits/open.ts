import type { Toolbox } from "../toolbox/call/toolbox.ts";
import { BUILT_IN_KITS } from "./all.ts";
import { type ToolboxOptions, toolboxOf } from "./toolbox-of.ts";

export { DEFAULT_OUT, type ToolboxOptions } from "./toolbox-of.ts";

/** A toolbox with all the built-in kits. */
export function openToolbox(options: ToolboxOptions = {}): Toolbox {
  return toolboxOf(BUILT_IN_KITS, options);
}

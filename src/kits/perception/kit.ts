import type { Kit } from "../../toolbox/tool.ts";
import { modelBackedTools } from "./model-backed.ts";

export const perceptionKit: Kit = {
  name: "perception",
  summary: "Objects, masks and boxes in images.",
  tools: [...modelBackedTools],
};

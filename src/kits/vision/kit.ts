import type { Kit } from "../../toolbox/tool.ts";

export const visionKit: Kit = {
  name: "vision",
  summary: "Scenes, objects and change, found by neural networks.",
  tools: [],
};

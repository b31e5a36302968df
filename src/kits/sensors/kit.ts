import type { Kit } from "../../toolbox/tool.ts";

export const sensorsKit: Kit = {
  name: "sensors",
  summary: "Calibrating scenes, and spectral indices that find their own bands.",
  tools: [],
};

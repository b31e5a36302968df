import type { Kit } from "../../toolbox/tool.ts";
import { singleChannel } from "./single-channel.ts";

export const inversionKit: Kit = {
  name: "inversion",
  summary: "Physical quantities retrieved from radiometry.",
  tools: [singleChannel],
};

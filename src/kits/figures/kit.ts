import type { Kit } from "../../toolbox/declare/tool.ts";
import { drawChart } from "./chart.ts";
import { drawMap } from "./map.ts";

export const figuresKit: Kit = {
  name: "figures",
  summary: "Maps and charts.",
  tools: [drawMap, drawChart],
};

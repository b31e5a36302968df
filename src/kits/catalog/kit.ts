import type { Kit } from "../../toolbox/declare/tool.ts";
import { exportCog } from "./export.ts";
import { fetchScenes, searchCatalog } from "./find.ts";

export const catalogKit: Kit = {
  name: "catalog",
  summary: "Searching catalogues, fetching imagery and exporting it.",
  tools: [searchCatalog, fetchScenes, exportCog],
};

import type { Kit } from "../../toolbox/declare/tool.ts";
import { findFiles } from "./find-files.ts";
import { DATA_GUIDES } from "./guides.ts";
import { viewImage } from "./view-image.ts";

export const dataKit: Kit = {
  name: "data",
  summary: "Finding files.",
  tools: [findFiles, viewImage, ...DATA_GUIDES],
};

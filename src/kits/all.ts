import type { Kit } from "../toolbox/tool.ts";
import { analysisKit } from "./analysis/kit.ts";
import { dataKit } from "./data/kit.ts";
import { indexKit } from "./index/kit.ts";
import { inversionKit } from "./inversion/kit.ts";
import { perceptionKit } from "./perception/kit.ts";
import { statisticsKit } from "./statistics/kit.ts";
import { visionKit } from "./vision/kit.ts";

export const BUILT_IN_KITS: readonly Kit[] = [
  dataKit,
  indexKit,
  inversionKit,
  perceptionKit,
  analysisKit,
  statisticsKit,
  visionKit,
];

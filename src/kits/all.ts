import type { Kit } from "../toolbox/declare/tool.ts";
import { algebraKit } from "./algebra/kit.ts";
import { catalogKit } from "./catalog/kit.ts";
import { dataKit } from "./data/kit.ts";
import { figuresKit } from "./figures/kit.ts";
import { gridsKit } from "./grids/kit.ts";
import { analysisKit } from "./paper/analysis/kit.ts";
import { indexKit } from "./paper/index/kit.ts";
import { inversionKit } from "./paper/inversion/kit.ts";
import { perceptionKit } from "./paper/perception/kit.ts";
import { statisticsKit } from "./paper/statistics/kit.ts";
import { queryKit } from "./query/kit.ts";
import { scienceKit } from "./science/kit.ts";
import { sensorsKit } from "./sensors/kit.ts";
import { timeKit } from "./time/kit.ts";
import { visionKit } from "./vision/kit.ts";
import { zonesKit } from "./zones/kit.ts";

export const BUILT_IN_KITS: readonly Kit[] = [
  queryKit,
  dataKit,
  indexKit,
  inversionKit,
  perceptionKit,
  analysisKit,
  statisticsKit,
  visionKit,
  sensorsKit,
  gridsKit,
  algebraKit,
  zonesKit,
  timeKit,
  scienceKit,
  catalogKit,
  figuresKit,
];

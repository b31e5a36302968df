import type { Kit } from "../../../toolbox/declare/tool.ts";
import { maxByNdvi, meanByNdvi } from "./by-ndvi.ts";
import { dayNight, thermalInertia } from "./day-night.ts";
import { microwaveTools } from "./microwave.ts";
import { separation, weightedMean } from "./multiband.ts";
import { seaIce } from "./sea-ice.ts";
import { singleChannel } from "./single-channel.ts";
import { multiChannel, splitWindow } from "./split-window.ts";
import { bandRatio, turbidity } from "./water.ts";

export const inversionKit: Kit = {
  name: "inversion",
  summary: "Physical quantities retrieved from radiometry.",
  tools: [
    bandRatio,
    singleChannel,
    multiChannel,
    splitWindow,
    separation,
    dayNight,
    weightedMean,
    meanByNdvi,
    maxByNdvi,
    thermalInertia,
    ...microwaveTools,
    seaIce,
    turbidity,
  ],
};

import type { Quantity } from "../../../sensors/quantities.ts";
import { earthly, greyBody, THERMAL_INERTIA } from "../../../sensors/retrievals.ts";
import { output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { BRIGHTNESS_TEMPERATURE, EMISSIVITY, emissivityBand, naturalEmissivity, TEMPERATURE } from "./thermal.ts";

const TIMES = ["day", "night"];
const STAGES: readonly (readonly [string, Quantity])[] = [
  ["lst", "surface_temperature"],
  ["bt", "brightness_temperature"],
  ["e", "emissivity"],
];

const RETRIEVAL = {
  standard: (
    time: string,
  ): string => `bt_${time} = ${earthly(`t_${time}`)}; e_${time} = ${naturalEmissivity(`emis_${time}`)};
    lst_${time} = ${earthly(greyBody(`bt_${time}`, `e_${time}`, "11"))};`,
  earthbench: (time: string): string => `bt_${time} = within(t_${time}, 270, 325); e_${time} = emis_${time};
    lst_${time} = within(${greyBody(`bt_${time}`, `clip(e_${time}, 0.5, 1)`, "11")}, 270, 325);`,
};

export const dayNight = defineTool({
  name: "modis_day_night_lst",
  summary: "Day and night surface temperature in K, each corrected for emissivity.",
  details:
    "BT/(1 + (λ·BT/c₂)·ln ε) at 11 µm, for day and night separately: not the day/night algorithm of Wan and Li, and with no atmospheric correction. Six bands on the day grid: LST day, LST night, BT day, BT night, ε day, ε night. Integers of an unknown product are scaled as MODIS: BT × 0.02, ε × 0.002 + 0.49. Temperatures outside 150..400 K and emissivities outside 0.5..1 are invalid.",
  params: {
    BT_day_path: raster("Day brightness temperature, in K.", BRIGHTNESS_TEMPERATURE),
    BT_night_path: raster("Night brightness temperature, in K.", {
      ...BRIGHTNESS_TEMPERATURE,
      nearestTo: "BT_day_path",
    }),
    Emis_day_path: raster("Day emissivity.", EMISSIVITY),
    Emis_night_path: raster("Night emissivity.", { ...EMISSIVITY, nearestTo: "BT_night_path" }),
    output_path: output("Where to write.", { suffix: "day_night_lst" }),
  },
  run(args, context) {
    const onDayGrid = { aligned: true, earthbench: { resample: "stretch-nearest" } } as const;
    const kelvin = { ...onDayGrid, productScaling: { scale: 0.02, offset: 0 } };
    const inputs = {
      t_day: context.band(args.BT_day_path, kelvin),
      t_night: context.band(args.BT_night_path, kelvin),
      emis_day: emissivityBand(args.Emis_day_path, context, onDayGrid),
      emis_night: emissivityBand(args.Emis_night_path, context, onDayGrid),
    };
    const bands = STAGES.flatMap(([stage, quantity]) =>
      TIMES.map((time) => ({ quantity, description: `${stage}_${time}` })),
    );
    const formula = `${TIMES.map(context.choose(RETRIEVAL)).join(" ")} ${bands.map(({ description }) => description).join(", ")}`;
    return context.write(args.output_path, { inputs, formula }, { bands });
  },
});

export const thermalInertia = defineTool({
  name: "ATI",
  summary: "Apparent thermal inertia in 1/K from day and night temperature and albedo.",
  details:
    "(1 − albedo)/(T_day − T_night), on the day grid, with no correction for latitude or season. Invalid where the day is not warmer, a temperature is outside 150..400 K or albedo is outside 0..1. Integer albedo of an unknown product is read as × 0.001 (MCD43A3).",
  source: "Price (1985), Remote Sensing of Environment 18.",
  params: {
    day_temp_path: raster("Day temperature, in K.", TEMPERATURE),
    night_temp_path: raster("Night temperature, in K.", { ...TEMPERATURE, nearestTo: "day_temp_path" }),
    albedo_path: raster("Albedo.", { expects: ["albedo", "reflectance"] }),
    output_path: output("Where to write.", { suffix: "ati" }),
  },
  run({ day_temp_path, night_temp_path, albedo_path, output_path }, context) {
    const onDayGrid = { aligned: true, earthbench: { resample: "stretch-triangle" } } as const;
    const inputs = {
      day: context.band(day_temp_path),
      night: context.band(night_temp_path, onDayGrid),
      albedo: context.band(albedo_path, { ...onDayGrid, productScaling: { scale: 0.001, offset: 0 } }),
    };
    const formula = context.choose({
      standard: THERMAL_INERTIA,
      earthbench: "swing = day - night; clip(keep((1 - albedo) / swing, not (swing == 0)), 0, 10)",
    });
    return context.write(output_path, { inputs, formula }, { bands: [{ quantity: "thermal_inertia" }] });
  },
});

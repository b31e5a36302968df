import { choice, namedRasters, number, output, type Param } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { allPositive, channels } from "./channels.ts";
import { BRIGHTNESS_TEMPERATURE } from "./thermal.ts";

interface TiePoints {
  /** In K, for open water, first-year ice and multi-year ice. */
  readonly h19: readonly number[];
  readonly v19: readonly number[];
  readonly v37: readonly number[];
  /** A larger gradient ratio is weather over open water. */
  readonly weather: number;
}

const TIE_POINTS = {
  f17: {
    north: { h19: [113.4, 232.0, 196.0], v19: [184.9, 248.4, 220.7], v37: [207.1, 242.3, 188.5], weather: 0.05 },
    south: { h19: [113.4, 237.8, 211.9], v19: [184.9, 253.1, 244.0], v37: [207.1, 246.6, 212.6], weather: 0.057 },
  },
  f13: {
    north: { h19: [114.4, 235.4, 198.6], v19: [185.2, 251.2, 222.4], v37: [205.2, 241.1, 186.2], weather: 0.05 },
    south: { h19: [117.0, 241.4, 214.9], v19: [186.0, 256.0, 246.6], v37: [206.9, 245.6, 211.1], weather: 0.05 },
  },
};

const VAPOUR_FILTER = "(t22V - t19V) / (t22V + t19V) > 0.045";
const ORIGINAL =
  "((t19V - t19H - nd_water) / (nd_ice - nd_water) + (t37V - t37H - s1_water) / (s1_ice - s1_water)) / 2";
const ORIGINAL_DEFAULTS = { nd_ice: 50, nd_water: 0, s1_ice: 20, s1_water: 0 };

const unused = (name: keyof typeof ORIGINAL_DEFAULTS): Param<number> =>
  number("Used only by the earthbench profile.", { default: ORIGINAL_DEFAULTS[name] });

/** The fractions of the three surfaces are the cross product of their residuals in the two ratios. */
function nasaTeam({ h19, v19, v37, weather }: TiePoints, has22V: boolean): string {
  const residuals = v19.map(
    (v, s) =>
      `p${s} = (${v} - ${h19[s]}) - pr * (${v} + ${h19[s]}); g${s} = (${v37[s]} - ${v}) - gr * (${v37[s]} + ${v});`,
  );
  return `pr = (t19V - t19H) / (t19V + t19H); gr = (t37V - t19V) / (t37V + t19V); ${residuals.join(" ")}
    water = p1 * g2 - p2 * g1; total = water + (p2 * g0 - p0 * g2) + (p0 * g1 - p1 * g0);
    ice = where(gr > ${weather}${has22V ? ` or ${VAPOUR_FILTER}` : ""}, 0, 1 - water / total);`;
}

export const seaIce = defineTool({
  name: "nasa_team_sea_ice_concentration",
  summary: "Sea ice concentration, 0 to 1, from passive microwave channels (NASA Team).",
  details:
    "Solves the polarization and gradient ratios for open water, first-year and multi-year ice, with the sensor's tie points and a weather filter. A fraction, on the grid of 19V. It has no land mask or land-spillover correction. Set hemisphere for the Antarctic.",
  source: "Cavalieri, Gloersen and Campbell (1984), Journal of Geophysical Research 89; tie points from NSIDC.",
  params: {
    bt_paths: namedRasters(
      'Brightness temperatures in K under the keys "19V", "19H", "37V", and optionally "22V". "37H" is unused.',
      BRIGHTNESS_TEMPERATURE,
    ),
    output_path: output("Where to write.", { suffix: "ice" }),
    nd_ice: unused("nd_ice"),
    nd_water: unused("nd_water"),
    s1_ice: unused("s1_ice"),
    s1_water: unused("s1_water"),
    sensor: choice("The DMSP satellite whose tie points apply.", ["f17", "f13"], {
      default: "f17",
      standardOnly: true,
    }),
    hemisphere: choice("Whose tie points apply.", ["north", "south"], { default: "north", standardOnly: true }),
  },
  run({ bt_paths, output_path, sensor, hemisphere, ...constants }, context) {
    const standard = context.profile === "standard";
    const inputs = standard
      ? channels(bt_paths, context, ["19V", "19H", "37V"], ["22V"])
      : channels(bt_paths, context, ["19V", "19H", "37V", "37H"]);
    if (
      standard &&
      Object.entries(ORIGINAL_DEFAULTS).some(([name, value]) => constants[name as keyof typeof constants] !== value)
    )
      context.findings.warn(
        "nd_ice, nd_water, s1_ice and s1_water were ignored: NASA Team uses the sensor's tie points.",
      );
    const ice = standard ? nasaTeam(TIE_POINTS[sensor][hemisphere], "t22V" in inputs) : `ice = ${ORIGINAL};`;
    const formula = `${ice} keep(clip(ice, 0, 1), ${allPositive(inputs)})`;
    return context.write(output_path, { inputs, formula, constants }, { bands: [{ quantity: "ice_concentration" }] });
  },
});

import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { brief } from "../../core/text.ts";
import { planckConstants } from "../../sensors/level1.ts";
import type { Measure } from "../../sensors/meaning.ts";
import type { Field } from "../fields/field.ts";
import { combine } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import { physicalOf } from "../scenes/physical.ts";
import type { Scene } from "../scenes/scene.ts";
import { bandNamed, bandsHolding } from "../scenes/scene.ts";
import { MONO_WINDOW, MONO_WINDOW_STEP, SPLIT_WINDOW, SPLIT_WINDOW_ANY_VAPOUR } from "./thermal-coefficients.ts";

// Landsat's surface temperature, corrected for the atmosphere and for emissivity.

export const TEMPERATURE_METHODS = ["radiative_transfer", "split_window", "mono_window"] as const;
export type TemperatureMethod = (typeof TEMPERATURE_METHODS)[number];

/** What the caller knows of the air and the ground. */
export interface Atmosphere {
  /** In cm. */
  readonly water_vapour?: number;
  readonly transmittance?: number;
  readonly upwelling?: number;
  readonly downwelling?: number;
  readonly emissivity?: number;
}

export const KELVIN: Measure = { quantity: "surface_temperature", unit: "K" };
export const UNCERTAINTY: Measure = { quantity: "temperature_uncertainty", unit: "K" };

/** Formulas and their inputs. `kelvin` is of the emissivities `e` and `e11`. */
interface Retrieval {
  readonly inputs: Record<string, Field | number>;
  kelvin(e: string, e11: string): string;
  /** The error of the method itself, in K. */
  readonly ownError: number;
  /** The temperature under a plausible error in what the method assumes. */
  readonly disturbed: string;
}

const WETTEST_CM = 8;
const HUMID_CM = 4;
const ATMOSPHERE_BANDS = ["st_atran", "st_urad", "st_drad"];

const holds = (scene: Scene, variable: string): boolean => bandsHolding(scene, variable).length > 0;
const givesRadiances = ({ transmittance }: Atmosphere): boolean => transmittance !== undefined;

/** Which Landsat took a scene, where its metadata or its product's name says. */
export function landsatNumber({ metadata, name, bands }: Scene): number | undefined {
  const names = [metadata?.item("SPACECRAFT_ID"), name, ...bands.map(({ found }) => found?.scene)].join(" ");
  const [, number] = /(?:LANDSAT_|(?<![a-z])L[COTE]0?)([45789])(?:\d{13}|(?!\d))/i.exec(names) ?? [];
  return number ? Number(number) : undefined;
}

/** What a method lacks for a scene, as the way to mend it. Undefined where it can be used. */
export function lackOf(method: TemperatureMethod, scene: Scene, air: Atmosphere): string | undefined {
  if (!landsatNumber(scene)) return "Give a Landsat scene, with the provider's file names.";
  if (method === "split_window")
    return holds(scene, "bt") && holds(scene, "bt2") ? undefined : "It needs bands 10 and 11 of Level-1 data.";
  if (!holds(scene, "bt") && !holds(scene, "st_trad"))
    return "It needs a Level-1 thermal band, or Level-2's ST_TRAD band.";
  if (method === "mono_window")
    return air.water_vapour === undefined ? "Give water_vapour: the column's precipitable water in cm." : undefined;
  return givesRadiances(air) || ATMOSPHERE_BANDS.every((band) => holds(scene, band))
    ? undefined
    : "Give transmittance, upwelling and downwelling, or add Level-2's ST_ATRAN, ST_URAD and ST_DRAD bands.";
}

export function requireSoundAtmosphere({
  water_vapour: vapour,
  transmittance,
  upwelling,
  downwelling,
  emissivity = 1,
}: Atmosphere): void {
  if (!(emissivity >= 0.5 && emissivity <= 1))
    throw badArgument(`No surface has an emissivity of ${emissivity}.`, "Give one such as 0.98.");
  if (vapour !== undefined && !(vapour >= 0 && vapour <= WETTEST_CM))
    throw badArgument(
      `water_vapour is in cm, and no air holds ${brief(vapour)}.`,
      vapour > 0 ? `If that is millimetres or kg/m², give ${brief(vapour / 10)}.` : "Give 0 or more.",
    );
  if (new Set([transmittance, upwelling, downwelling].map((value) => value === undefined)).size > 1)
    throw badArgument("transmittance, upwelling and downwelling go together.", "Give all three, or none.");
}

class Thermal {
  readonly satellite: number;
  readonly planck: { k1: number; k2: number };

  constructor(
    private readonly scene: Scene,
    readonly air: Atmosphere,
    readonly reader: Reader,
  ) {
    this.satellite = present(landsatNumber(scene));
    const [k1, k2] = planckConstants(this.satellite);
    this.planck = { k1, k2 };
  }

  band(name: string): Promise<Field> {
    return physicalOf(bandNamed(this.scene, name), this.scene, this.reader, { presumes: true, isCorrected: true });
  }

  /** What the sensor saw. */
  async seen(as: "radiance" | "brightness"): Promise<Field> {
    const isLevel1 = holds(this.scene, "bt");
    const x = await this.band(isLevel1 ? "bt" : "st_trad");
    if (isLevel1 === (as === "brightness")) return x;
    return combine(isLevel1 ? "k1 / (exp(k2 / x) - 1)" : kelvinOf("x"), { x, ...this.planck }, {}, this.reader);
  }

  /** Definitions of `e` and `e11`, and their inputs. */
  async emissivity(): Promise<{ definitions: string; inputs: Retrieval["inputs"]; from: string }> {
    const { emissivity } = this.air;
    const plain = "e = given; e11 = given;";
    if (emissivity !== undefined) return { definitions: plain, inputs: { given: emissivity }, from: "as given" };
    if (holds(this.scene, "st_emis"))
      return { definitions: plain, inputs: { given: await this.band("st_emis") }, from: "from ST_EMIS" };
    if (!holds(this.scene, "red") || !holds(this.scene, "nir"))
      throw new EarthAgentError(
        "missing_band",
        `${this.scene.name} has no red and near-infrared bands to tell emissivity from.`,
        "Add them, or give emissivity, such as 0.98.",
      );
    const definitions = `ndvi = (nir - red) / (nir + red); cover = clip((ndvi - 0.2) / 0.66, 0, 1) ^ 2;
      e = where(ndvi < 0, 0.992, 0.9668 + 0.0195 * cover); e11 = where(ndvi < 0, 0.998, 0.9747 + 0.0149 * cover);`;
    return { definitions, inputs: { red: await this.band("red"), nir: await this.band("nir") }, from: "from NDVI" };
  }
}

const kelvinOf = (radiance: string): string => `(k2 / log(k1 / keep(${radiance}, ${radiance} > 0) + 1))`;

async function radiativeTransfer(thermal: Thermal): Promise<Retrieval> {
  const { transmittance, upwelling, downwelling } = thermal.air;
  const inputs = {
    radiance: await thermal.seen("radiance"),
    tau: transmittance ?? (await thermal.band("st_atran")),
    up: upwelling ?? (await thermal.band("st_urad")),
    down: downwelling ?? (await thermal.band("st_drad")),
    ...thermal.planck,
  };
  const under = (tau: string, growth: string, e: string): string =>
    kelvinOf(`((radiance - ${growth} * (up + ${tau} * (1 - ${e}) * down)) / (${tau} * ${e}))`);
  return {
    inputs,
    kelvin: (e) => under("tau", "1", e),
    ownError: 1,
    disturbed: under("tau ^ 1.1", "where(tau < 1, (1 - tau ^ 1.1) / (1 - tau), 1.1)", "e"),
  };
}

async function monoWindow(thermal: Thermal): Promise<Retrieval> {
  const vapour = present(thermal.air.water_vapour);
  if (vapour > HUMID_CM)
    thermal.reader.findings.warn(
      `Above ${HUMID_CM} cm of water vapour the mono-window can be several K too cold. Level-2 data has no such bias.`,
      { caution: "atmosphere" },
    );
  const rows = present(MONO_WINDOW[thermal.satellite]);
  const row = Math.min(rows.length - 1, Math.max(0, Math.ceil(vapour / MONO_WINDOW_STEP - 1e-9) - 1));
  const by = (at: number, e: string): string => {
    const [a, b, c] = present(rows[at]);
    return `((${a} * t + ${b}) / ${e} + ${c})`;
  };
  return {
    inputs: { t: await thermal.seen("brightness") },
    kelvin: (e) => by(row, e),
    ownError: Math.max(1, vapour - 2),
    disturbed: by(row + 1 < rows.length ? row + 1 : row - 1, "e"),
  };
}

async function splitWindow(thermal: Thermal): Promise<Retrieval> {
  if (thermal.satellite === 9)
    thermal.reader.findings.warn("The split window's coefficients are Landsat 8's, and were borrowed for Landsat 9.");
  const vapour = Math.min(thermal.air.water_vapour ?? Number.NaN, present(SPLIT_WINDOW.at(-1)).vapour[1]);
  const rows = SPLIT_WINDOW.filter(({ vapour: [from, to] }) => from <= vapour && vapour <= to);
  // The temperature is linear in the coefficients, so their mean gives the mean of the rows' results.
  const b = SPLIT_WINDOW_ANY_VAPOUR.map((any, at) =>
    rows.length > 0 ? rows.reduce((sum, row) => sum + present(row.b[at]), 0) / rows.length : any,
  );
  const kelvin = (e: string, e11: string): string => {
    const mean = `((${e} + ${e11}) / 2)`;
    const gain = (at: number): string =>
      `(${b[at]} + ${b[at + 1]} * (1 - ${mean}) / ${mean} + ${b[at + 2]} * (${e} - ${e11}) / ${mean} ^ 2)`;
    return `(${b[0]} + ${gain(1)} * (t + t11) / 2 + ${gain(4)} * (t - t11) / 2 + ${b[7]} * (t - t11) ^ 2)`;
  };
  return {
    inputs: { t: await thermal.band("bt"), t11: await thermal.band("bt2") },
    kelvin,
    ownError: 2,
    disturbed: kelvin("e", "(e11 - 0.005)"),
  };
}

const RETRIEVALS = { radiative_transfer: radiativeTransfer, split_window: splitWindow, mono_window: monoWindow };

/** The temperature and its standard uncertainty, with cloud left in. */
export async function surfaceTemperature(
  method: TemperatureMethod,
  scene: Scene,
  air: Atmosphere,
  reader: Reader,
): Promise<[kelvin: Field, uncertainty: Field]> {
  requireSoundAtmosphere(air);
  const lack = lackOf(method, scene, air);
  if (lack) throw badArgument(`The method ${method} cannot be used on ${scene.name}.`, lack);
  const thermal = new Thermal(scene, air, reader);
  const { inputs: own, kelvin, ownError, disturbed } = await RETRIEVALS[method](thermal);
  const { definitions, inputs: ofEmissivity, from } = await thermal.emissivity();
  const vapour =
    method === "radiative_transfer"
      ? ""
      : `, water vapour ${air.water_vapour === undefined ? "unknown" : `${air.water_vapour} cm`}`;
  reader.findings.note(`Surface temperature by the method ${method}, with emissivity ${from}${vapour}.`);
  const inputs = { ...own, ...ofEmissivity };
  const start = `${definitions} kelvin = ${kelvin("e", "e11")};`;
  const errors = `${ownError} ^ 2 + (${kelvin("(e - 0.01)", "(e11 - 0.01)")} - kelvin) ^ 2 + (${disturbed} - kelvin) ^ 2`;
  return [
    await combine(`${start} kelvin`, inputs, KELVIN, reader),
    await combine(`${start} sqrt(${errors})`, inputs, UNCERTAINTY, reader),
  ];
}

import { present } from "../../core/errors.ts";
import type { SpectralIndex } from "../../sensors/indices.ts";
import { bandsOf, guardedFormula, INDICES } from "../../sensors/indices.ts";
import type { Measure } from "../../sensors/meaning.ts";
import {
  ATMOSPHERE_LEFT_IN,
  BAND_10_WAVELENGTH,
  COVER_NDVI,
  SINGLE_CHANNEL,
  THERMAL_INERTIA,
  VAPOUR_FIT,
  vegetationCover,
  WATER_VAPOUR,
} from "../../sensors/retrievals.ts";
import { conversion } from "../../sensors/units.ts";
import { indexVariable, knownVariable } from "../../sensors/variables.ts";
import type { Field } from "../fields/field.ts";
import { converted, formulaField } from "../fields/field.ts";
import { combine } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import { isRaw, unknownScale } from "../scenes/physical.ts";
import type { Scene } from "../scenes/scene.ts";
import { bandsHolding } from "../scenes/scene.ts";
import type { Atmosphere, TemperatureMethod } from "./surface-temperature.ts";
import { lackOf, landsatNumber, surfaceTemperature } from "./surface-temperature.ts";
import { tvdiField } from "./tvdi.ts";

/** How to compute a variable from others. */
export interface Derivation {
  readonly name: string;
  /** Tells it from other ways to the same variable. */
  readonly method?: string;
  /** As in "computed …". */
  readonly how: string;
  /** Each is a variable, or several of which the first that the data holds is taken, and a word of its files' names. */
  readonly inputs: readonly { readonly anyOf: readonly string[]; readonly of?: string }[];
  /** Its inputs are not of one scene: each is taken from the time nearest to the first's. */
  readonly pairs?: "same time" | "nearest time";
  /** Whether it is chosen unasked for a scene that has its inputs. By default it is. */
  suits?(scene: Scene, air: Atmosphere): boolean;
  compute(inputs: readonly Field[], reader: Reader, scene?: Scene, air?: Atmosphere): Promise<Field>;
}

const measureNamed = (name: string): Measure => present(knownVariable(name)).measure;
const each = (...names: string[]): Derivation["inputs"] => names.map((name) => ({ anyOf: [name] }));
const named = (names: readonly string[], fields: readonly Field[]): Record<string, Field> =>
  Object.fromEntries(names.map((name, at) => [name, present(fields[at])]));

/** A scale cancels in a ratio, so numbers of an unknown one will do there. An offset does not. */
function requireReflectance(
  bands: readonly Field[],
  name: string,
  scaleFree: boolean | undefined,
  { findings }: Reader,
): void {
  const raw = bands.find(isRaw);
  if (!raw) return;
  if (!scaleFree || !bands.every(isRaw))
    throw unknownScale(raw, `${name} needs reflectance: keep the provider's file names, or use a ratio such as NDVI.`);
  const text = "raw integers of an unknown product were taken as reflectance. An offset in them would bias the index.";
  findings.warn(text, { file: raw.files[0], caution: "raw_numbers" });
}

/** `bands` are those of the index's formula, in its order. */
export function indexField(index: SpectralIndex, bands: readonly Field[], reader: Reader): Promise<Field> {
  requireReflectance(bands, index.name, index.scaleFree, reader);
  reader.findings.note(
    `${index.name}, the ${index.longName}, for ${index.measures}, is ${index.formula}. Source: ${index.source}.`,
  );
  return combine(guardedFormula(index), named(bandsOf(index), bands), indexVariable(index).measure, reader);
}

function inKelvin(field: Field): Field {
  const { unit = "K", quantity } = field.meaning;
  return converted(field, present(conversion(unit, "K", false)), { quantity });
}

/** The middle of band 6 of TM and ETM+, in µm. */
const BAND_6_WAVELENGTH = 11.45;
const VAPOUR_BANDS = [2, 5, 17, 18, 19];
const TEMPERATURES = ["lst", "bt"];

/** The retrieval opens its own bands. `inputs` only tell which scenes it is for. */
function corrected(method: TemperatureMethod, how: string, inputs: readonly string[]): Derivation {
  return {
    name: "lst",
    method,
    how: `by ${how}, which corrects for the atmosphere`,
    inputs: each(...inputs),
    suits: (scene, air) => !lackOf(method, scene, air),
    compute: async (_, reader, scene, air = {}) => (await surfaceTemperature(method, present(scene), air, reader))[0],
  };
}

/** For one variable, the best method comes first. */
export const DERIVATIONS: readonly Derivation[] = [
  ...INDICES.map(
    (index): Derivation => ({
      name: index.name.toLowerCase(),
      how: `as ${index.formula}`,
      inputs: each(...bandsOf(index)),
      compute: (bands, reader) => indexField(index, bands, reader),
    }),
  ),
  {
    name: "fvc",
    how: `from NDVI, with ${COVER_NDVI.ndvi_min} as bare soil and ${COVER_NDVI.ndvi_max} as full cover`,
    inputs: each("ndvi"),
    pairs: "same time",
    compute: async ([ndvi]) =>
      formulaField(vegetationCover("ndvi"), { ndvi: present(ndvi), ...COVER_NDVI }, measureNamed("fvc")),
  },
  corrected("radiative_transfer", "radiative transfer", ["st_trad", "st_atran", "st_urad", "st_drad"]),
  corrected("split_window", "the split window", ["bt", "bt2", "red", "nir"]),
  corrected("mono_window", "the mono-window", ["st_trad"]),
  corrected("mono_window", "the mono-window", ["bt", "red", "nir"]),
  {
    name: "lst",
    method: "single_channel",
    how: "by the single-channel method, which leaves the atmosphere in",
    inputs: each("bt", "red", "nir"),
    compute([bt, ...bands], reader, scene) {
      requireReflectance(bands, "lst", true, reader);
      if (scene && landsatNumber(scene))
        reader.findings.warn(
          `${ATMOSPHERE_LEFT_IN} To correct it, give the day's cm of water vapour: lst(water_vapour=2.5).`,
          { caution: "atmosphere" },
        );
      else reader.findings.note(ATMOSPHERE_LEFT_IN);
      const isBand6 = scene && bandsHolding(scene, "bt")[0]?.found?.band.id.startsWith("B6");
      const inputs = {
        bt: inKelvin(present(bt)),
        ...named(["red", "nir"], bands),
        wavelength: isBand6 ? BAND_6_WAVELENGTH : BAND_10_WAVELENGTH,
      };
      return combine(SINGLE_CHANNEL, inputs, measureNamed("lst"), reader);
    },
  },
  {
    name: "tvdi",
    how: "between each date's dry and wet edges of temperature against NDVI",
    inputs: each("ndvi", "lst"),
    pairs: "same time",
    compute: ([ndvi, lst], reader) => tvdiField([present(ndvi), inKelvin(present(lst))], measureNamed("tvdi"), reader),
  },
  {
    name: "ati",
    how: "as (1 - albedo) / (day - night temperature), with the nearest night",
    inputs: [{ anyOf: TEMPERATURES, of: "day" }, { anyOf: TEMPERATURES, of: "night" }, { anyOf: ["albedo"] }],
    pairs: "nearest time",
    compute(fields, reader) {
      const [day, night, albedo] = fields as [Field, Field, Field];
      if (isRaw(albedo)) throw unknownScale(albedo, "Declare it: gdal_edit -scale 0.001.");
      return combine(
        THERMAL_INERTIA,
        { day: inKelvin(day), night: inKelvin(night), albedo },
        measureNamed("ati"),
        reader,
      );
    },
  },
  {
    name: "water_vapour",
    how: "from the absorption in MODIS band 19",
    inputs: each(...VAPOUR_BANDS.map((number) => `reflectance_${number}`)),
    compute(bands, reader) {
      requireReflectance(bands, "water_vapour", true, reader);
      const inputs = {
        ...named(
          VAPOUR_BANDS.map((number) => `b${number}`),
          bands,
        ),
        ...VAPOUR_FIT,
      };
      return combine(WATER_VAPOUR, inputs, measureNamed("water_vapour"), reader);
    },
  },
];

import { mapValues } from "../../../core/collections.ts";
import { badArgument, present } from "../../../core/errors.ts";
import { isRecord } from "../../../core/json.ts";
import type { Profile } from "../../../engine/policy.ts";
import { guardedFormula, indexNamed } from "../../../sensors/indices.ts";
import type { Scaling } from "../../../sensors/meaning.ts";
import type { BandName } from "../../../sensors/products.ts";
import type { Quantity } from "../../../sensors/quantities.ts";
import { COVER_NDVI, vegetationCover } from "../../../sensors/retrievals.ts";
import {
  type Dataset,
  eachOutput,
  eachRaster,
  number,
  output,
  type Param,
  raster,
} from "../../../toolbox/declare/params.ts";
import { defineTool, type ToolDeclaration } from "../../../toolbox/declare/tool.ts";
import { ratio, reflectance, TEN_THOUSANDTHS } from "../common/reflectance.ts";

interface IndexBand {
  readonly label: string;
  /** The bands of a recognised product that fit; none means any. */
  readonly names: readonly BandName[];
}

interface IndexTool {
  readonly index: Quantity;
  readonly summary: string;
  readonly details: string;
  /** By default that of the catalogue's index of this name. */
  readonly source?: string;
  /** By the name in the formula, which is also the middle of the parameter's name. */
  readonly bands: Readonly<Record<string, IndexBand>>;
  readonly formula: Readonly<Record<Profile, string>>;
  readonly constants?: Readonly<Record<string, Param<number>>>;
  readonly productScaling?: Scaling;
  check?(constants: Readonly<Record<string, number>>): void;
}

/** An index of the catalogue, in both profiles. The paper's tools call either short-wave band `swir`. */
function formulaOf(name: string): Record<Profile, string> {
  const index = present(indexNamed(name));
  const [standard = "", plain = ""] = [guardedFormula(index), index.formula].map((formula) =>
    formula.replace(/swir\d/g, "swir"),
  );
  return { standard, earthbench: plain.replace(/\)$/, " + 1e-6)") };
}

const blue: IndexBand = { label: "Blue", names: ["blue"] };
const green: IndexBand = { label: "Green", names: ["green"] };
const red: IndexBand = { label: "Red", names: ["red"] };
const nir: IndexBand = { label: "Near-infrared", names: ["nir"] };
const swir: IndexBand = { label: "Short-wave infrared", names: ["nir2", "swir1", "swir2"] };

const INDEX_TOOLS: readonly IndexTool[] = [
  {
    index: "ndvi",
    summary: "NDVI, vegetation greenness, from near-infrared and red.",
    details: "(NIR − red)/(NIR + red), from −1 to 1.",
    bands: { nir, red },
    formula: formulaOf("NDVI"),
  },
  {
    index: "ndwi",
    summary: "NDWI, vegetation moisture, from near-infrared and short-wave infrared.",
    details:
      "(NIR − SWIR)/(NIR + SWIR), from −1 to 1. This is Gao's moisture index. For McFeeters' open-water index, pass green as NIR and near-infrared as SWIR.",
    source: "Gao (1996), Remote Sensing of Environment 58.",
    bands: { nir: { ...nir, names: ["nir", "green"] }, swir: { ...swir, names: [...swir.names, "nir"] } },
    formula: formulaOf("NDMI"),
  },
  {
    index: "ndbi",
    summary: "NDBI, built-up land, from short-wave infrared and near-infrared.",
    details: "(SWIR − NIR)/(SWIR + NIR), from −1 to 1.",
    bands: { swir, nir },
    formula: formulaOf("NDBI"),
  },
  {
    index: "evi",
    summary: "EVI, the enhanced vegetation index, from near-infrared, red and blue.",
    details:
      "G·(NIR − red)/(NIR + C1·red − C2·blue + L). It needs reflectance in 0..1: integers of an unknown product are taken as reflectance × 10,000, with a warning.",
    bands: { nir, red, blue },
    formula: ratio("G * (nir - red)", "nir + C1 * red - C2 * blue + L"),
    productScaling: TEN_THOUSANDTHS,
    constants: {
      G: number("Gain.", { default: 2.5 }),
      C1: number("Aerosol weight of red.", { default: 6 }),
      C2: number("Aerosol weight of blue.", { default: 7.5 }),
      L: number("Canopy background term.", { default: 1 }),
    },
  },
  {
    index: "nbr",
    summary: "NBR, the burn ratio, from near-infrared and short-wave infrared near 2.2 µm.",
    details: "(NIR − SWIR)/(NIR + SWIR), from −1 to 1. Burnt land is low.",
    bands: { nir, swir: { label: "Short-wave infrared (2.2 µm)", names: ["swir2"] } },
    formula: formulaOf("NBR"),
  },
  {
    index: "fvc",
    summary: "Fractional vegetation cover in percent, from near-infrared and red.",
    details: "100·(NDVI − ndvi_min)/(ndvi_max − ndvi_min), clipped to 0..100.",
    source: "Gutman and Ignatov (1998), International Journal of Remote Sensing 19.",
    bands: { nir, red },
    formula: mapValues(formulaOf("NDVI"), vegetationCover) as Record<Profile, string>,
    constants: {
      ndvi_min: number("NDVI of bare soil.", { default: COVER_NDVI.ndvi_min }),
      ndvi_max: number("NDVI of full cover.", { default: COVER_NDVI.ndvi_max }),
    },
    check({ ndvi_min = 0, ndvi_max = 0 }) {
      if (ndvi_max <= ndvi_min)
        throw badArgument(
          `ndvi_max (${ndvi_max}) is not above ndvi_min (${ndvi_min}).`,
          "Give the NDVI of full cover as ndvi_max.",
        );
    },
  },
  {
    index: "wri",
    summary: "WRI, the water ratio index, from green, red, near-infrared and short-wave infrared.",
    details: "(green + red)/(NIR + SWIR). Water is usually above 1.",
    bands: { green, red, nir, swir },
    formula: formulaOf("WRI"),
  },
  {
    index: "ndti",
    summary: "NDTI, water turbidity, from red and green.",
    details:
      "(red − green)/(red + green), from −1 to 1. This is the turbidity index, not the tillage index of the same initials.",
    bands: { red, green },
    formula: formulaOf("NDTI"),
  },
];

const OFFSET_ADVICE =
  "Recognised products are scaled to reflectance. For Landsat Collection 2 numbers in renamed files, run radiometric_correction_sr first: a scale cancels in a ratio, but an offset does not.";

/** The batch tool, or its unlisted twin for one scene, which the benchmark's trajectories call. */
function indexTool(definition: IndexTool, batch: boolean): ToolDeclaration {
  const {
    index,
    summary,
    source = `${indexNamed(index)?.source}.`,
    bands,
    formula,
    constants = {},
    productScaling,
    check,
  } = definition;
  const [own, other] = batch ? ["paths", "path"] : ["path", "paths"];
  const inputs = Object.entries(bands).map(([band, { label, names }]) => {
    const aliases = [`input_${band}_${other}`, `${band}_band_file`, `${band}_${own}`, `${band}_${other}`];
    return [
      `input_${band}_${own}`,
      (batch ? eachRaster : raster)(`${label} reflectance.`, { ...reflectance(...names), aliases }),
    ];
  });
  const destination = (batch ? eachOutput : output)("Where to write.", {
    suffix: index,
    aliases: [`output_${other}`, "output_file", "output_filename"],
  });
  return defineTool({
    name: batch ? `calculate_batch_${index}` : `calculate_${index}`,
    hidden: !batch,
    summary,
    details: `${definition.details} ${OFFSET_ADVICE}`,
    source,
    params: { ...Object.fromEntries(inputs), [`output_${own}`]: destination, ...constants } as Record<string, Param>,
    rewrite: unzipPairs,
    run(args, context) {
      const values = mapValues(constants, (_, name) => args[name] as number);
      if (context.profile === "standard") check?.(values);
      const job = {
        inputs: mapValues(bands, (_, band) =>
          context.band(args[`input_${band}_${own}`] as Dataset, { productScaling }),
        ),
        formula: context.choose(formula),
        constants: values,
      };
      return context.write(args[`output_${own}`] as string, job, {
        bands: [{ quantity: index }],
        earthbenchTag: -9999,
      });
    },
  });
}

/** `input_pairs: [{a, b}, ...]` stands for `a: [...], b: [...]`. */
function unzipPairs(args: Record<string, unknown>): Record<string, unknown> {
  const { input_pairs: pairs, ...rest } = args;
  if (!Array.isArray(pairs) || !pairs.every(isRecord) || !pairs[0]) return args;
  return { ...rest, ...mapValues(pairs[0], (_, key) => pairs.map((pair) => pair[key])) };
}

export const spectralIndexTools = INDEX_TOOLS.flatMap((index) => [indexTool(index, true), indexTool(index, false)]);

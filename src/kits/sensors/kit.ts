import * as z from "zod";
import { mapInOrder } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { maskOf, writeMasked } from "../../data/masking.ts";
import { type Physical, physical, type SceneReading } from "../../data/physical.ts";
import { bandNamed, openScene, withBandNumbers } from "../../data/scene.ts";
import { bandsOf, INDICES } from "../../sensors/indices.ts";
import { MASK_CLASSES, OBSCURED } from "../../sensors/masks.ts";
import { BAND_NAMES } from "../../sensors/products.ts";
import type { ToolContext } from "../../toolbox/call/context.ts";
import {
  type Arguments,
  boolean,
  choice,
  folderOrFile,
  integer,
  optional,
  output,
  shaped,
} from "../../toolbox/declare/params.ts";
import { annotated, defineTool, type Kit } from "../../toolbox/declare/tool.ts";
import { partPaths } from "../common/part-paths.ts";

const scene_path = folderOrFile("A scene's folder, its metadata file (MTL, MTD or STAC item) or one of its rasters.");

const sceneOptions = {
  mask: boolean("Remove the mask_classes, by the scene's quality band.", { default: true }),
  mask_classes: shaped("What to remove.", () => z.array(z.enum(MASK_CLASSES)), { default: [...OBSCURED] }),
  band_numbers: optional(
    shaped('For one file of unnamed bands: their numbers from 1, such as {"red": 3, "nir": 4}.', () =>
      z.record(z.string(), z.int().min(1)),
    ),
  ),
  sentinel2_offset: optional(
    integer("-1000 or 0, for Sentinel-2 bands without their metadata.", { min: -1000, max: 0 }),
  ),
};

async function readScene(
  path: string,
  options: Arguments<typeof sceneOptions>,
  context: ToolContext,
): Promise<SceneReading> {
  const found = await openScene(path, context.workspace);
  const scene = options.band_numbers ? withBandNumbers(found, options.band_numbers) : found;
  return { scene, context: context.asStandard(), offset: options.sentinel2_offset };
}

function physicalBands(names: readonly string[], reading: SceneReading): Promise<Physical[]> {
  const bands = names.map((name) => bandNamed(reading.scene, name));
  return mapInOrder(bands, 1, (band) => physical(band, reading));
}

function isRaw({ input: { meaning } }: Physical): boolean {
  return meaning.scaledBy === "unknown" || meaning.quantity === "digital_number";
}

function unknownScale({ input }: Physical, fix: string): EarthAgentError {
  return new EarthAgentError("wrong_quantity", `${input.raster.path} holds integers of an unknown scale.`, fix);
}

const calibrateScene = defineTool({
  name: "calibrate_scene",
  summary: "A Landsat, Sentinel or MODIS scene's bands as reflectance, kelvin or dB, with cloud masked.",
  details:
    "Writes one raster a band, each on its own grid, and returns their paths in order. Level-2 data gives surface reflectance and surface temperature. Landsat Level-1 needs its MTL file, and gives top-of-atmosphere reflectance and brightness temperature. Sentinel-2's offset follows its processing baseline. Sentinel-1 comes out in dB. A folder of several scenes is an error that lists them; a pattern calibrates each.",
  source:
    "USGS Landsat product guides; Chander, Markham and Helder (2009); ESA Sentinel-2 Products Specification; the MODIS land user guides.",
  params: {
    scene_path,
    bands: shaped(`Any of ${BAND_NAMES.join(", ")}, or the provider's own names.`, () =>
      z.array(z.string().min(1)).min(1),
    ),
    ...sceneOptions,
    output_path: output("Where to write. For several bands, each band's name is added.", { suffix: "calibrated" }),
  },
  async run({ scene_path: path, bands: given, output_path, ...options }, context) {
    const names = given.flatMap((name) => name.trim().split(/\s*,\s*/));
    const reading = await readScene(path, options, context);
    const bands = await physicalBands(names, reading);
    const raw = bands.find(isRaw);
    if (raw) throw unknownScale(raw, "Keep the provider's file names, or scale it with band_math.");
    const mask = maskOf(reading, options.mask ? options.mask_classes : []);
    const parts = names.map((name) => ({ suffix: name.toLowerCase(), date: reading.scene.date }));
    const paths = partPaths(context, output_path, "calibrated", parts);
    const labels = await mapInOrder(bands, 1, ({ input, formula, holds }, index) =>
      writeMasked(
        reading,
        present(paths[index]),
        { inputs: { x: input }, formula: `value = ${formula("x")}` },
        holds,
        mask,
      ),
    );
    return annotated(paths, labels.length === 1 ? { labels, label: labels[0] } : { labels });
  },
});

const spectralIndex = defineTool({
  name: "spectral_index",
  summary: `Any of ${INDICES.length} indices (NDVI, NBR, MNDWI, ...) from a scene, finding, calibrating and masking its bands.`,
  details:
    "Bands are read as in calibrate_scene, onto the grid of the finest. The result notes the formula and its source. NDWI here is McFeeters' open-water index; NDMI is vegetation moisture. A normalised difference outside −1 to 1 is invalid.",
  params: {
    scene_path,
    index: choice(
      "Which index.",
      INDICES.map(({ name }) => name),
    ),
    ...sceneOptions,
    output_path: output("Where to write.", { suffix: "index" }),
  },
  async run({ scene_path: path, index: name, output_path, ...options }, context) {
    const index = present(INDICES.find((candidate) => candidate.name === name));
    const reading = await readScene(path, options, context);
    const names = bandsOf(index);
    const bands = await physicalBands(names, reading);
    const raw = bands.find(isRaw);
    if (raw && !(index.scaleFree && bands.every(isRaw)))
      throw unknownScale(
        raw,
        `${name} needs reflectance: keep the provider's file names, or use a ratio such as NDVI.`,
      );
    if (raw) {
      const text =
        "raw integers of an unknown product were taken as reflectance. An offset in them would bias the index.";
      context.findings.warn(text, { file: raw.input.raster.path, caution: "raw_numbers" });
    }
    context.findings.note(`${name}, for ${index.measures}, is ${index.formula}. Source: ${index.source}.`);
    const job = {
      inputs: Object.fromEntries(bands.map(({ input }, at) => [present(names[at]), input])),
      formula: `value = ${index.bounded ? `within(${index.formula}, -1, 1)` : index.formula}`,
      on: bands.map(({ input }) => input.raster).reduce((a, b) => (b.grid.width > a.grid.width ? b : a)),
    };
    const [file] = partPaths(context, output_path, "index", [{ suffix: name.toLowerCase(), date: reading.scene.date }]);
    const holds = { quantity: index.quantity ?? "spectral_index", description: name };
    const label = await writeMasked(
      reading,
      present(file),
      job,
      holds,
      maskOf(reading, options.mask ? options.mask_classes : []),
    );
    return annotated(file, { label });
  },
});

export const sensorsKit: Kit = {
  name: "sensors",
  summary: "Calibrating scenes, and spectral indices that find their own bands.",
  tools: [calibrateScene, spectralIndex],
};

import * as z from "zod";
import { mapInOrder } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { indexField } from "../../data/derived/derivations.ts";
import type { Field } from "../../data/fields/field.ts";
import { lacksQualityBand, masked, warnOfNoMask } from "../../data/scenes/masking.ts";
import { isRaw, physicalOf, unknownScale } from "../../data/scenes/physical.ts";
import type { Scene } from "../../data/scenes/scene.ts";
import { bandNamed, withBandNumbers } from "../../data/scenes/scene.ts";
import { bandsOf, INDICES, indexNamed } from "../../sensors/indices.ts";
import { MASK_CLASSES, OBSCURED } from "../../sensors/masks.ts";
import { BAND_NAMES, QUALITIES } from "../../sensors/products.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Label } from "../../toolbox/declare/outcome.ts";
import {
  type Arguments,
  boolean,
  choice,
  folderOrFile,
  optional,
  output,
  shaped,
} from "../../toolbox/declare/params.ts";
import { annotated, defineTool, type Kit } from "../../toolbox/declare/tool.ts";
import { sentinel2OffsetParam } from "../common/params.ts";
import { partPaths } from "../common/part-paths.ts";
import { writeFields } from "../common/write-fields.ts";

const scene_path = folderOrFile("A scene's folder, its metadata file (MTL, MTD or STAC item) or one of its rasters.");

const sceneOptions = {
  mask: boolean("Remove the mask_classes, by the scene's quality band.", { default: true }),
  mask_classes: shaped("What to remove.", () => z.array(z.enum(MASK_CLASSES)), { default: [...OBSCURED] }),
  quality: optional(
    choice("Keep only pixels that the product's own flags grade so. For MODIS, VIIRS, HLS and ECOSTRESS.", QUALITIES),
  ),
  band_numbers: optional(
    shaped('For one file of unnamed bands: their numbers from 1, such as {"red": 3, "nir": 4}.', () =>
      z.record(z.string(), z.int().min(1)),
    ),
  ),
  sentinel2_offset: sentinel2OffsetParam,
};

type SceneOptions = Arguments<typeof sceneOptions>;

async function readScene(
  path: string,
  names: readonly string[],
  options: SceneOptions,
  context: ToolContext,
): Promise<{ scene: Scene; bands: Field[] }> {
  const found = await context.scenes.named(path);
  const scene = options.band_numbers ? withBandNumbers(found, options.band_numbers) : found;
  const pieces = names.map((name) => bandNamed(scene, name));
  const calibration = { offset: options.sentinel2_offset, presumes: true, quality: options.quality };
  return { scene, bands: await mapInOrder(pieces, 1, (each) => physicalOf(each, scene, context, calibration)) };
}

/** Writes a field of a scene without the classes that the caller wants removed. */
async function writeMasked(
  path: string,
  field: Field,
  scene: Scene,
  options: SceneOptions,
  context: ToolContext,
  description?: string,
): Promise<Label> {
  const classes = options.mask ? options.mask_classes : [];
  if (classes.length > 0 && lacksQualityBand(scene)) warnOfNoMask(scene, context);
  const clear = classes.length > 0 ? await masked(field, scene, context, classes) : field;
  const label = await writeFields(path, [clear], context, {
    date: scene.date,
    masks: clear !== field || options.quality !== undefined,
    bands: [{ description }],
  });
  if (label.valid === 0 && clear !== field) {
    const text = `${scene.name} has no clear pixel: all are cloud, shadow or fill. Use another date, fewer mask_classes or mask: false.`;
    context.findings.warn(text, { caution: "no_data" });
  }
  return label;
}

const calibrateScene = defineTool({
  name: "calibrate_scene",
  summary: "A Landsat, Sentinel, HLS, MODIS or VIIRS scene's bands as reflectance, kelvin or dB, with cloud masked.",
  details:
    "Writes one raster a band, each on its own grid, and returns their paths in order. Level-2 data gives surface reflectance and surface temperature. Landsat Level-1 needs its MTL file, or for Landsat 8 and 9 takes the fixed constants, and gives top-of-atmosphere reflectance and brightness temperature. Sentinel-2's offset follows its processing baseline. Sentinel-1 comes out in dB. A folder of several scenes is an error that lists them; a pattern calibrates each.",
  source:
    "USGS Landsat product guides; Chander, Markham and Helder (2009); ESA Sentinel-2 Products Specification; the MODIS land user guides.",
  standardOnly: true,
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
    const { scene, bands } = await readScene(path, names, options, context);
    const raw = bands.find(isRaw);
    if (raw) throw unknownScale(raw, "Keep the provider's file names, or scale it with band_math.");
    const paths = partPaths(
      context,
      output_path,
      "calibrated",
      names.map((name) => ({ suffix: name.toLowerCase(), date: scene.date })),
    );
    const isLevel1 = scene.bands.some(({ meaning }) => meaning.quantity === "digital_number");
    const labels = await mapInOrder(bands, 1, (field, at) => {
      const description =
        isLevel1 && field.meaning.quantity === "reflectance" ? "top-of-atmosphere reflectance" : undefined;
      return writeMasked(present(paths[at]), field, scene, options, context, description);
    });
    return annotated(paths, labels.length === 1 ? { labels, label: labels[0] } : { labels });
  },
});

const spectralIndex = defineTool({
  name: "spectral_index",
  summary: `Any of ${INDICES.length} indices (NDVI, NBR, MNDWI, ...) from a scene, finding, calibrating and masking its bands.`,
  details:
    "Bands are read as in calibrate_scene, onto the grid of the finest. The result notes the formula and its source. NDWI here is McFeeters' open-water index; NDMI is vegetation moisture. A normalised difference outside −1 to 1 is invalid.",
  standardOnly: true,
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
    const index = present(indexNamed(name));
    const { scene, bands } = await readScene(path, bandsOf(index), options, context);
    const [file] = partPaths(context, output_path, "index", [{ suffix: name.toLowerCase(), date: scene.date }]);
    const label = await writeMasked(
      present(file),
      await indexField(index, bands, context),
      scene,
      options,
      context,
      name,
    );
    return annotated(file, { label });
  },
});

export const sensorsKit: Kit = {
  name: "sensors",
  summary: "Calibrating scenes, and spectral indices that find their own bands.",
  tools: [calibrateScene, spectralIndex],
};

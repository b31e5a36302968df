import { extname } from "node:path";
import { badArgument, present } from "../../../core/errors.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { pictureFormatOf } from "../../../raster/write-picture.ts";
import { boolean, output, raster, text } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import type colourise from "./colour-map.kernel.ts";

/** The name changes before the call is planned, so that the checks on outputs see the file that is written. */
function asGeoTiff(args: Record<string, unknown>): Record<string, unknown> {
  if (!/^(true|1)$/i.test(String(args.preserve_geo).trim())) return args;
  const renamed = (name: unknown): unknown =>
    typeof name === "string" && !/[/\\]$/.test(name)
      ? `${name.slice(0, name.length - extname(name).length)}.tif`
      : name;
  return { ...args, save_name: Array.isArray(args.save_name) ? args.save_name.map(renamed) : renamed(args.save_name) };
}

export const colourMap = defineTool({
  name: "grayscale_to_colormap",
  summary: "A colour picture of one band.",
  details:
    "The colours run from the lowest to the highest valid pixel. Invalid pixels are transparent, or black in a JPEG. The result is for looking at, not for measuring.",
  params: {
    image_path: raster("The image."),
    save_name: output("Where to write: a .png, .jpg, .webp or .tif name.", {
      suffix: "colour",
      aliases: ["output_path"],
    }),
    cmap_name: text("A Matplotlib map, such as viridis, magma, plasma, inferno, gray or RdYlGn.", {
      default: "viridis",
    }),
    preserve_geo: boolean("Write a georeferenced GeoTIFF; the extension becomes .tif.", { default: false }),
  },
  rewrite: asGeoTiff,
  async run({ image_path, save_name, cmap_name, preserve_geo }, context) {
    const format = pictureFormatOf(save_name);
    if (!format && !/\.tiff?$/i.test(save_name))
      throw badArgument(`${save_name} names no known format.`, "End it in .png, .jpg, .webp or .tif.");
    const colours = (await import("../../../render/colormaps.ts")).colormap(cmap_name);
    const image = preserve_geo
      ? image_path
      : { ...image_path, grid: { ...image_path.grid, geotransform: null, crs: null } };
    const standard = context.profile === "standard";
    const [inputs, value] = [{ x: context.band(image) }, standard ? "x" : "where(isnan(x), 0, x)"];
    const { min, max } = context.used(present((await context.engine.summarize({ inputs, formula: value }))[0]));
    const layer = {
      inputs,
      formula: `clip(floor(256 * ((${value} - low) / span)), 0, 255)`,
      constants: { low: min, span: standard ? max - min || 1 : max - min + 1e-8 },
    };
    const names = ["red", "green", "blue", ...(standard && format !== "jpeg" ? ["alpha"] : [])];
    const job = {
      kernel: kernelNamed<typeof colourise>("colour-map"),
      params: { colours, bands: names.length },
      layers: [layer],
      planes: 5,
    };
    return context.write(save_name, job, {
      type: "uint8",
      colour: true,
      bands: names.map((description) => ({ description })),
      earthbenchTag: null,
    });
  },
});

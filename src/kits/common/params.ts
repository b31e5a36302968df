import { MOST_SEED } from "../../stats/random.ts";
import { boolean, choice, file, integer, optional, text } from "../../toolbox/declare/params.ts";

export const bandParam = integer("Counted from 1.", { default: 1, min: 1 });
export const zonesParam = file("GeoJSON, a shapefile (zipped too) or a GeoPackage, in any CRS.");
export const groupByParam = optional(text("A field. Features that share its value form one zone."));
export const allTouchedParam = boolean("Take every pixel touched, not only those whose centre is inside.", {
  default: false,
});
export const vectorParams = {
  layer: optional(text("Which layer, if the vector file has several.")),
  crs: optional(text("The vector file's CRS, such as EPSG:32633, if it names none.")),
};
export const seedParam = integer("The same seed gives the same result.", { default: 0, min: 0, max: MOST_SEED });
export const maskParam = boolean("Remove cloud and shadow by each scene's quality band.", { default: false });
export const weightsParam = choice(
  "In a mean and a std, area counts each pixel by its ground area.",
  ["area", "none"],
  { default: "area" },
);
export const sentinel2OffsetParam = optional(
  integer("-1000 or 0, for Sentinel-2 bands without their metadata.", { min: -1000, max: 0 }),
);

import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

// A target is a valid input, as `text` or as the file `name`, and the call that parses it.
// `whole` says that a file which is cut short must give the same value or none.

const SCENE = "LE07_L1TP_195025_20010730_20170204_01_T1";
const MTL_ITEMS = {
  LANDSAT_PRODUCT_ID: SCENE,
  COLLECTION_NUMBER: "01",
  SPACECRAFT_ID: "LANDSAT_7",
  DATE_ACQUIRED: "2001-07-30",
  SUN_ELEVATION: "53.87",
  RADIANCE_MAXIMUM_BAND_3: "234.400",
  RADIANCE_MINIMUM_BAND_3: "-5.000",
  QUANTIZE_CAL_MAX_BAND_3: "255",
  QUANTIZE_CAL_MIN_BAND_3: "1",
  REFLECTANCE_MULT_BAND_3: "1.9550E-03",
  REFLECTANCE_ADD_BAND_3: "-0.012326",
};
const spelled = (spell) => Object.entries(MTL_ITEMS).map(spell).join("\n");
const MTL = {
  txt: `${spelled(([name, value]) => `  ${name} = ${value}`)}\nEND\n`,
  json: JSON.stringify({ LANDSAT_METADATA_FILE: MTL_ITEMS }),
  xml: `<LANDSAT_METADATA_FILE>${spelled(([name, value]) => `<${name}>${value}</${name}>`)}</LANDSAT_METADATA_FILE>`,
};

const WKT =
  'PROJCS["UTM 11N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",-117],PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],UNIT["metre",1]]';
const zonesIn = (crs) => ({
  type: "FeatureCollection",
  crs,
  features: [
    { type: "Polygon", coordinates: [JSON.parse("[[-119,34],[-118,34],[-118,35],[-119,35],[-119,34]]")] },
    { type: "GeometryCollection", geometries: [{ type: "MultiPoint", coordinates: [[-118.4272, 34.1608]] }] },
  ].map((geometry, id) => ({ type: "Feature", id, properties: { name: `zone ${id}` }, geometry })),
});

const mean = (file_list) => ["calc_batch_image_mean", { file_list }];
const zonal = (zones_path, crs) => ["zonal_statistics", { raster_path: "a.tif", zones_path, crs }];
const texts = (kind, call, ...list) => list.map((text) => ({ kind, text, call }));
const file = (kind, name, text, call, whole) => ({ kind, name, content: text, call, whole });

/** Rasters that the calls need beside their input. */
export const RASTERS = ["a.tif", `${SCENE}_B3.TIF`, "ndvi_2020-06-01.tif", "ndvi_2020-07-01.tif"];

export const BUILT_IN = [
  ...texts(
    "formula",
    (expression) => ["band_math", { expression, inputs: { a: "a.tif" }, output_path: "math.tif" }],
    "b = -a ^ 2 / (1.5e3 + pi); where(not a > 1 and b <= 0, min(a, b, 3), log(abs(b))), bits(a, 5)",
    "keep(clip(a, 0, 1) * 2, isfinite(a) or a != nan)",
  ),
  ...texts(
    "query",
    (expression) => ["query", { expression }],
    'n = files("ndvi_*.tif").during("2020-06", "summer 2020"); (n.mean(month) > 0.1).share(space).argmax(time)',
    'a = files("a.tif", band=1); a.where(a > 0 and not a > 9).within(box(-119, 34, -118, 35)).percentile(space, 90) * sin(pi / 2)',
    'x = files("ndvi_*").of("ndvi").unmasked(); x.mean(space).diff().max(time) - x.at(-118.4272, 34.1608).min(time)',
  ),
  ...texts(
    "reference",
    (x) => ["get_list_object_via_indexes", { input_list: [x], indexes: [0] }],
    "$r1[-2:][0].date",
    '$r1.value[*]["years"][1]',
  ),
  ...texts("date", (start) => ["find_files", { start }], "2020-06-15T10:00:00Z", "A2020167", "2020/6"),
  ...texts(
    "date",
    (dates) => ["time_series", { stack: "ndvi_*.tif", dates }],
    '["2016-07-27 10:30", "2016209"]',
    "2016-07-27,2017.01.02",
  ),
  ...texts("pattern", mean, "**/{ndvi,lst}_202[0-9]-??-*.TIF"),
  ...texts("list", (x) => ["mean", { x }], '[1, 2.5e1, null, "−3"]', "1, 2, nan, 4"),
  ...texts("crs", (crs) => zonal("plain.csv", crs), WKT, "urn:ogc:def:crs:EPSG::32611"),
  ...Object.entries(MTL).map(([form, text]) =>
    file(
      "mtl",
      `${SCENE}_MTL.${form}`,
      text,
      (scene_path) => [["calibrate_scene", { scene_path, bands: ["red"], output_path: "red.tif" }], mean("red.tif")],
      true,
    ),
  ),
  file("geojson", "zones.geojson", JSON.stringify(zonesIn({ properties: { name: "EPSG:4326" } })), zonal, true),
  ...[
    'lon;lat;date\n-118,4272;34,1608;27.07.2016\n"-118,4270";34,1610;1 Aug 2016 10:30\n',
    "lon,lat,n\r\n-118.4272,34.1608,NA\r\n",
  ].map((text) =>
    file("csv", "points.csv", text, (points_path) => ["sample_points", { raster_path: "a.tif", points_path }]),
  ),
];

/**
 * A raster, an archive or a vector file; `file:variable`; or a part of something, such as a `.dbf`, a `.hdr`, a
 * `-wal` or a file in a Zarr store. `beside` are the files and folders that it needs.
 */
export function targetFor(given) {
  const [, path, variable = ""] = /^(.*?)(:\w+)?$/.exec(given);
  const whole = /^.*\.zarr(?=[/\\])/.exec(path)?.[0] ?? path;
  const [folder, content] = [dirname(whole), readFileSync(path)];
  const stem = basename(whole).replace(/\.[^.]*$/, "");
  const beside = readdirSync(folder).filter((name) => name.replace(/\.[^.]*$/, "") === stem);
  const opened = whole.endsWith(".hdr")
    ? beside.find((name) => !/\.(hdr|prj)$/.test(name))
    : basename(whole).replace(/dbf$/, "shp").replace(/-wal$/, "");
  const isVector = /\.(shp|gpkg|km[lz])$/i.test(opened) || (/\.zip$/.test(opened) && content.includes(".shp"));
  const isText = /(\.(hdr|asc|kml|json|zarray|zattrs))$/.test(path);
  const call = () => (isVector ? zonal(opened) : mean(opened + variable));
  // A header or a log that ends sooner is still one, and says something else.
  const mustBeWhole = !/(\.hdr|-wal)$/.test(path);
  return {
    ...file(isVector ? "vector" : "raster", relative(folder, path), isText ? `${content}` : content, call, mustBeWhole),
    beside: beside.map((name) => join(folder, name)),
  };
}

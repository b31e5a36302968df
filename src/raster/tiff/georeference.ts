import { TiffTag } from "@cogeotiff/core";
import { type Crs, crsFromWkt, type GeoKeys } from "../../core/crs.ts";
import type { Affine } from "../../core/grid.ts";
import type { Directory } from "./directory.ts";

const USER_DEFINED = 32767;
const [PROJECTED, GEOGRAPHIC] = [1, 2];
const [PIXEL_IS_AREA, PIXEL_IS_POINT] = [1, 2];
/** How ArcGIS and GDAL store a system that the keys cannot express. */
const WKT_CITATION = "ESRI PE String = ";

export interface Georeference {
  readonly geotransform: Affine | null;
  readonly crs: Crs | null;
  readonly controlPoints: number;
}

function crsFromKeys({ GTRasterTypeGeoKey: _, ...geoKeys }: GeoKeys): Crs | null {
  const { GTModelTypeGeoKey: model, ProjectedCRSGeoKey: projected, GeodeticCRSGeoKey: geographic } = geoKeys;
  const isProjected = model !== GEOGRAPHIC && (projected !== undefined || model === PROJECTED);
  const code = isProjected ? projected : geographic;
  const citations = [geoKeys.ProjectedCitationGeoKey, geoKeys.GTCitationGeoKey, geoKeys.GeodeticCitationGeoKey];
  const texts = citations.filter((citation) => typeof citation === "string");
  const wkt = texts.find((text) => text.startsWith(WKT_CITATION))?.slice(WKT_CITATION.length);
  if (typeof code === "number" && code > 0 && code < USER_DEFINED) {
    return { epsg: code, geoKeys };
  }
  if (wkt) return { ...crsFromWkt(wkt), geoKeys };
  if (code === undefined && model !== PROJECTED && model !== GEOGRAPHIC) return null;
  return { epsg: null, name: texts[0]?.replace(/^\w+ Name = /, "").split(/[|\n]/)[0], geoKeys };
}

/** The EPSG codes of the foot, the US survey foot, and the systems of heights and depths that use them. */
const IN_FEET = [9002, 9003, 5614, 5702, 5754, 6130, 6131, 6132, 6358, 6359, 6360, 8050, 8051, 8052, 8053, 8228, 8897];

export function hasHeightsInFeet({ VerticalUnitsGeoKey: unit, VerticalGeoKey: system }: GeoKeys): boolean {
  return IN_FEET.includes(Number(unit ?? system));
}

export async function readGeoreference(directory: Directory): Promise<Georeference> {
  const keys = directory.geoKeys();
  const list = async (tag: TiffTag): Promise<number[]> => Array.from((await directory.numbers(tag)) ?? []);
  const [sx, sy] = await list(TiffTag.ModelPixelScale);
  const ties = await list(TiffTag.ModelTiePoint);
  const matrix = await list(TiffTag.ModelTransformation);
  let t: Affine | null = null;
  if (sx && sy && ties.length >= 6) {
    const [column = 0, row = 0, , x = 0, y = 0] = ties;
    // GDAL, which wrote most such files, reads a negative y scale as north-up too.
    t = [x - column * sx, sx, 0, y + row * Math.abs(sy), 0, -Math.abs(sy)];
  } else if (matrix.length === 16) {
    const [a = 0, b = 0, , x = 0, c = 0, d = 0, , y = 0] = matrix;
    t = [x, a, b, y, c, d];
  }
  if (t && keys.GTRasterTypeGeoKey === PIXEL_IS_POINT) {
    t = [t[0] - (t[1] + t[2]) / 2, t[1], t[2], t[3] - (t[4] + t[5]) / 2, t[4], t[5]];
  }
  const controlPoints = t ? 0 : Math.floor(ties.length / 6);
  // With only control points the keys describe those points, not the pixel grid.
  return { geotransform: t, crs: controlPoints > 0 ? null : crsFromKeys(keys), controlPoints };
}

/** The keys to write for a CRS. Outputs are always PixelIsArea, since a geotransform names the corner. */
export function geoKeysFor({ geoKeys, epsg, wkt }: Crs): GeoKeys {
  const area = { GTRasterTypeGeoKey: PIXEL_IS_AREA };
  if (geoKeys) return { ...geoKeys, ...area };
  if (!epsg || epsg >= USER_DEFINED) {
    return { ...area, GTModelTypeGeoKey: USER_DEFINED, ProjectedCitationGeoKey: `${WKT_CITATION}${wkt}` };
  }
  return (wkt ? /^\s*GEO[GD]/.test(wkt) : epsg >= 4000 && epsg < 5000)
    ? { ...area, GTModelTypeGeoKey: GEOGRAPHIC, GeodeticCRSGeoKey: epsg }
    : { ...area, GTModelTypeGeoKey: PROJECTED, ProjectedCRSGeoKey: epsg };
}

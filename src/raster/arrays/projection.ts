import { type Crs, crsFromWkt } from "../../core/crs.ts";
import { longitudeNear } from "../../core/projection.ts";
import { type Attributed, numberAttributes, textAttribute } from "./variable.ts";

export const LONGITUDE_LATITUDE: Crs = { epsg: 4326 };

const WGS84 = [6378137, 298.257223563] as const;
const MERIDIAN = "longitude_of_central_meridian longitude_of_projection_origin";
const ORIGIN = "latitude_of_projection_origin";
const CONIC = { standard_parallel_1: "standard_parallel", standard_parallel_2: "standard_parallel" };

/** For a CF grid mapping: its name in WKT, and for each WKT parameter the attributes that may give it. */
const PROJECTIONS: Record<string, readonly [string, Record<string, string>]> = {
  albers_conical_equal_area: [
    "Albers_Conic_Equal_Area",
    { ...CONIC, latitude_of_center: ORIGIN, longitude_of_center: MERIDIAN },
  ],
  lambert_azimuthal_equal_area: [
    "Lambert_Azimuthal_Equal_Area",
    { latitude_of_center: ORIGIN, longitude_of_center: MERIDIAN },
  ],
  lambert_conformal_conic: [
    "Lambert_Conformal_Conic_2SP",
    { ...CONIC, latitude_of_origin: ORIGIN, central_meridian: MERIDIAN },
  ],
  lambert_cylindrical_equal_area: [
    "Cylindrical_Equal_Area",
    { standard_parallel_1: "standard_parallel", central_meridian: MERIDIAN },
  ],
  mercator: ["Mercator_1SP", { central_meridian: MERIDIAN }],
  polar_stereographic: [
    "Polar_Stereographic",
    { latitude_of_origin: "standard_parallel", central_meridian: "straight_vertical_longitude_from_pole" },
  ],
  sinusoidal: ["Sinusoidal", { central_meridian: MERIDIAN }],
  transverse_mercator: [
    "Transverse_Mercator",
    { latitude_of_origin: ORIGIN, central_meridian: MERIDIAN, scale_factor: "scale_factor_at_central_meridian" },
  ],
};

/** The projection library knows these by their PROJ names alone. */
const SECANT_CYLINDERS: Record<string, string> = { lambert_cylindrical_equal_area: "cea", mercator: "merc" };

/** `proj` says what WKT cannot, in the way that GDAL does. */
function projected(method: string, earth: readonly number[], parameters: Record<string, number>, proj?: string): Crs {
  const [radius, flattening] = earth;
  const datum = `DATUM["unknown",SPHEROID["unknown",${radius},${flattening}]]`;
  const base = `GEOGCS["unknown",${datum},PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`;
  const listed = Object.entries(parameters).map(([name, value]) => `PARAMETER["${name}",${value}],`);
  const shape = flattening ? `+a=${radius} +rf=${flattening}` : `+a=${radius} +b=${radius}`;
  const extension = proj ? `,EXTENSION["PROJ4","${proj} ${shape} +no_defs"]` : "";
  return crsFromWkt(
    `PROJCS["${method}",${base},PROJECTION["${method}"],${listed.join("")}UNIT["metre",1]${extension}]`,
  );
}

function earthOf(mapping: Attributed): readonly number[] {
  const number = (name: string): number | undefined => numberAttributes(mapping, name)[0];
  const [major, minor] = [number("semi_major_axis") ?? number("earth_radius"), number("semi_minor_axis")];
  const flattening = number("inverse_flattening") ?? (major && minor && minor < major ? major / (major - minor) : 0);
  return major ? [major, flattening] : WGS84;
}

/** Its coordinates are degrees about the displaced pole. */
function rotatedPole(mapping: Attributed): Crs | null {
  const [latitude, longitude, turn = 0] = [
    "grid_north_pole_latitude",
    "grid_north_pole_longitude",
    "north_pole_grid_longitude",
  ].map((name) => numberAttributes(mapping, name)[0]);
  if (latitude === undefined || longitude === undefined) return null;
  const pole = `+o_lat_p=${latitude} +o_lon_p=${turn} +lon_0=${longitudeNear(180 + longitude, 0)}`;
  const proj = `+proj=ob_tran +o_proj=longlat ${pole} +to_meter=0.0174532925199433`;
  return projected("Rotated_pole", earthOf(mapping), {}, proj);
}

/** For a geostationary mapping, the metres in one radian of scanning. */
export function satelliteHeight(mapping: Attributed | undefined): number | undefined {
  return numberAttributes(mapping, "perspective_point_height")[0];
}

function geostationary(mapping: Attributed): Crs | null {
  const [height, [meridian]] = [satelliteHeight(mapping), numberAttributes(mapping, "longitude_of_projection_origin")];
  if (!height || meridian === undefined) return null;
  const sweepsX =
    textAttribute(mapping, "sweep_angle_axis") === "x" || textAttribute(mapping, "fixed_angle_axis") === "y";
  const proj = `+proj=geos +sweep=${sweepsX ? "x" : "y"} +lon_0=${meridian} +h=${height} +x_0=0 +y_0=0 +units=m`;
  const parameters = { central_meridian: meridian, satellite_height: height };
  return projected("Geostationary_Satellite", earthOf(mapping), parameters, proj);
}

/** What a mapping may give in either of two ways. */
function alternatives(kind: string, mapping: Attributed): Record<string, string> {
  const byScale =
    "scale_factor_at_projection_origin" in mapping.attributes && !("standard_parallel" in mapping.attributes);
  const scaled = { scale_factor: "scale_factor_at_projection_origin" };
  if (kind === "mercator") return byScale ? scaled : { standard_parallel_1: "standard_parallel" };
  return kind === "polar_stereographic" && byScale ? { ...scaled, latitude_of_origin: ORIGIN } : {};
}

/** The CRS of a CF grid mapping, or null where it is not one of the known kinds. `metres` is the unit of the axes. */
export function crsOfMapping(mapping: Attributed, metres: number): Crs | null {
  const kind = textAttribute(mapping, "grid_mapping_name");
  // The WKT of these two is beyond the projection library.
  if (kind === "rotated_latitude_longitude") return rotatedPole(mapping);
  if (kind === "geostationary") return geostationary(mapping);
  const wkt = textAttribute(mapping, "crs_wkt") || textAttribute(mapping, "spatial_ref");
  if (wkt.includes("[")) return crsFromWkt(wkt);
  const number = (name: string): number | undefined => numberAttributes(mapping, name)[0];
  const code = /^(?:EPSG:)?(\d+)$/i.exec(String(mapping.attributes.epsg_code ?? mapping.attributes.epsg))?.[1];
  if (code) return { epsg: Number(code) };
  if (kind === "latitude_longitude") return LONGITUDE_LATITUDE;
  const [method, sources] = PROJECTIONS[kind] ?? [];
  if (!method || !sources) return null;
  const parameters: Record<string, number> = {};
  for (const [name, attributes] of Object.entries({ ...sources, ...alternatives(kind, mapping) })) {
    const value = attributes
      .split(" ")
      .flatMap((one) => numberAttributes(mapping, one))
      .at(name.endsWith("_2") ? -1 : 0);
    if (value === undefined) return null;
    parameters[name] = value;
  }
  for (const name of ["false_easting", "false_northing"]) parameters[name] = (number(name) ?? 0) * metres;
  const [cylinder, { standard_parallel_1: parallel, central_meridian: meridian }] = [
    SECANT_CYLINDERS[kind],
    parameters,
  ];
  if (!cylinder || parallel === undefined) return projected(method, earthOf(mapping), parameters);
  const origin = `+lon_0=${meridian} +x_0=${parameters.false_easting} +y_0=${parameters.false_northing}`;
  const proj = `+proj=${cylinder} +lat_ts=${parallel} ${origin} +units=m`;
  return projected(method.replace("1SP", "2SP"), earthOf(mapping), parameters, proj);
}

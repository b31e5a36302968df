import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { DAY_MS } from "../../core/calendar.ts";
import { range } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { writeAtomically } from "../../core/files.ts";
import { pixelCount } from "../../core/grid.ts";
import { release, temporaryIn } from "../../core/leftovers.ts";
import { openRaster } from "../open.ts";
import { readBand } from "../read.ts";
import { bytesPerSample, type SampleType } from "../types.ts";
import type { BandSpec, RasterSpec } from "../write-types.ts";
import {
  bigEndian,
  type ClassicType,
  classicHeader,
  type Declared,
  LARGEST_VARIABLE,
  paddingAfter,
  RECORDS,
} from "./write-classic.ts";
import { mappingFor } from "./write-mapping.ts";

export interface NetcdfSpec extends Pick<RasterSpec, "grid" | "type" | "nodata" | "metadata"> {
  readonly variables: readonly (BandSpec & { readonly name: string })[];
  /** In milliseconds since 1970. Without any, the variables have no time. */
  readonly times: readonly number[];
}

/** Writes the next bands, by time and then by variable, as a GeoTIFF. */
export type WritePart = (temporary: string) => Promise<unknown>;

/** The format has no unsigned numbers. */
const WIDENED: Partial<Record<SampleType, ClassicType>> = { uint8: "int16", uint16: "int32", uint32: "float64" };
const AXES = ["time", "lat", "lon", "x", "y", "crs"];

/** Names that CF allows, each once. */
function distinctNames(wanted: readonly string[]): string[] {
  const taken = [...AXES];
  for (const text of wanted) {
    const words = text
      .replace(/[^a-z\d]+/gi, "_")
      .replace(/^_|_$/g, "")
      .slice(0, 60);
    const name = /^[a-z]/i.test(words) ? words : `value${words && "_"}${words}`;
    taken.push(taken.includes(name) ? `${name}_${taken.length - AXES.length + 1}` : name);
  }
  return taken.slice(AXES.length);
}

async function axesOf(path: string, { grid: { width, height, geotransform: t, crs } }: NetcdfSpec) {
  if (t && (t[2] || t[4]))
    throw badArgument(`${path} cannot hold a rotated grid.`, "Run reproject_raster first, or end the name in .tif.");
  const { mapping, geographic, units } =
    t && crs ? await mappingFor(crs, path) : { mapping: undefined, geographic: false, units: undefined };
  const [x, y] = geographic ? ["lon", "lat"] : ["x", "y"];
  const axis = (name: string, attributes: Declared["attributes"], values: number[]) =>
    ({ name, type: "float64", dimensions: [name], attributes, values }) as const;
  const east = geographic
    ? { standard_name: "longitude", units: "degrees_east" }
    : { standard_name: "projection_x_coordinate", units };
  const north = geographic
    ? { standard_name: "latitude", units: "degrees_north" }
    : { standard_name: "projection_y_coordinate", units };
  const fixed: (Declared & { values: readonly number[] })[] = t
    ? [
        axis(
          y,
          { ...north, axis: "Y" },
          range(height).map((row) => t[3] + (row + 0.5) * t[5]),
        ),
        axis(
          x,
          { ...east, axis: "X" },
          range(width).map((column) => t[0] + (column + 0.5) * t[1]),
        ),
      ]
    : [];
  if (mapping)
    fixed.push({
      name: "crs",
      type: "int32",
      dimensions: [],
      attributes: { ...mapping, GeoTransform: t?.join(" ") },
      values: [0],
    });
  return { sizes: { [y]: height, [x]: width }, fixed, mapping: mapping && "crs" };
}

/** Writes CF NetCDF, uncompressed. Each part is on disk only until it has been copied. */
export async function writeNetcdf(
  path: string,
  spec: NetcdfSpec,
  parts: readonly WritePart[],
  signal?: AbortSignal,
): Promise<void> {
  const { grid, times } = spec;
  const type = WIDENED[spec.type] ?? (spec.type as ClassicType);
  const planeBytes = pixelCount(grid) * bytesPerSample(type);
  if (planeBytes * spec.variables.length > LARGEST_VARIABLE)
    throw new EarthAgentError("too_large", `One date of ${path} would take over 4 GB.`, "End the name in .tif.");
  const { sizes, fixed, mapping } = await axesOf(path, spec);
  const dimensions = { ...(times.length > 0 && { [RECORDS]: times.length }), ...sizes };
  const names = distinctNames(spec.variables.map(({ name }) => name));
  const variables = spec.variables.map(
    ({ description, unit, metadata }, at): Declared => ({
      name: present(names[at]),
      type,
      dimensions: Object.keys(dimensions),
      attributes: {
        _FillValue: spec.nodata ?? undefined,
        long_name: description,
        units: unit,
        grid_mapping: mapping,
        ...spec.metadata,
        ...metadata,
      },
    }),
  );
  // Whole days keep the numbers readable, and seconds keep a time of day exact.
  const [step, stepName] = times.every((time) => time % DAY_MS === 0) ? [DAY_MS, "days"] : [1000, "seconds"];
  const units = `${stepName} since 1970-01-01 00:00:00`;
  const time: Declared = {
    name: RECORDS,
    type: "float64",
    dimensions: [RECORDS],
    attributes: { standard_name: "time", units, calendar: "proleptic_gregorian", axis: "T" },
  };

  async function* content(): AsyncGenerator<Uint8Array> {
    yield classicHeader(dimensions, { Conventions: "CF-1.8" }, [
      ...fixed,
      ...(times.length > 0 ? [time] : []),
      ...variables,
    ]);
    for (const { type: own, values } of fixed) yield bigEndian(own, values);
    let planes = 0;
    for (const writePart of parts) {
      const temporary = temporaryIn(dirname(path));
      try {
        await writePart(temporary);
        const { layout, bands } = await openRaster(temporary);
        for (const band of bands.keys()) {
          const stamp = times[planes++ / variables.length];
          if (stamp !== undefined) yield bigEndian("float64", [stamp / step]);
          for (let y = 0; y < grid.height; y += layout.blockHeight) {
            const rows = { x: 0, y, width: grid.width, height: Math.min(layout.blockHeight, grid.height - y) };
            yield bigEndian(type, await readBand(layout, band, rows));
          }
          yield paddingAfter(planeBytes);
        }
      } finally {
        release(temporary);
      }
    }
  }
  await writeAtomically(path, (temporary) => writeFile(temporary, content(), { signal }));
}

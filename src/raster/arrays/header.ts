import { range } from "../../core/collections.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { brief, listSome } from "../../core/text.ts";
import { hdf4Container } from "../hdf4/container.ts";
import type { Header } from "../header.ts";
import { sampleType } from "../layout.ts";
import type { ByteSource } from "../source.ts";
import type { Layout } from "../types.ts";
import { chooseVariable } from "../variables.ts";
import { zarrContainer } from "../zarr/container.ts";
import { coordinatesOf, coordinateValues, isLonOrLat, isTime, place, refuseSwath, spatialAxes } from "./axes.ts";
import { openClassic } from "./classic.ts";
import { hdf5Container, withHdf5 } from "./hdf5.ts";
import { packingOf } from "./packing.ts";
import { datesInFigures, decodeTimes } from "./times.ts";
import { type Container, inScope, leafOf, textAttribute, type Variable } from "./variable.ts";

/** A dimension other than rows and columns. */
interface Extra {
  readonly axis: number;
  readonly name: string;
  readonly dated: boolean;
  /** For each step its date, its coordinate, or its number from 1. */
  readonly labels: readonly string[];
}

/** The metadata item from which a raster's date is taken. */
const DATE_ITEM = "EARTH_AGENT_DATE";
/** How the items begin in which an output records what it holds. */
const OWN_ITEMS = "EARTH_AGENT_";

/** ERA5 holds each date in one step of this dimension: 1 once it is final, 5 until then. */
const VERSIONS = "expver";

/** The variables that are rasters: those on a grid if there are any, else every array that is not a coordinate. */
function rastersOf(path: string, container: Container): Variable[] {
  const { variables, structure } = container;
  const bounds = variables.flatMap((one) => [textAttribute(one, "bounds"), textAttribute(one, "climatology")]);
  const arrays = variables.filter(
    (one) => one.shape.length >= 2 && !one.shape.includes(0) && !bounds.includes(leafOf(one.name)),
  );
  const fields = arrays.filter((one) => !/^(lat|lon)(g?itude)?$/i.test(leafOf(one.name)) && !isLonOrLat(one));
  const gridded = fields.filter(
    (one) => !spatialAxes(coordinatesOf(container, one)).includes(-1) || (structure && one.name.includes("GRIDS/")),
  );
  if (gridded.length > 0) return gridded;
  refuseSwath(path, container, fields);
  // Series at stations have a latitude and a longitude too, but along one dimension.
  if (fields.length > 0 && !variables.some(isLonOrLat)) return fields;
  throw new EarthAgentError("unsupported_format", `${path} holds no variable on a grid.`, "Give a gridded product.");
}

/** Models stamp a month's mean with the first instant of the next. Such a step is dated by the start of its bounds. */
function datesOf(container: Container, time: Variable): string[] | undefined {
  const bounds = inScope(container, time).find(
    ({ name, shape }) => leafOf(name) === textAttribute(time, "bounds") && shape.at(-1) === 2,
  );
  const [stamps, edges] = [coordinateValues(container, time), bounds ? coordinateValues(container, bounds) : []];
  const starts = stamps.map((_, step) => edges[2 * step] ?? Number.NaN);
  const endsEach = stamps.every((stamp, step) => stamp === edges[2 * step + 1] && (starts[step] as number) < stamp);
  const units = textAttribute(time, "units");
  return (
    decodeTimes(endsEach ? starts : stamps, units, textAttribute(time, "calendar")) ??
    datesInFigures(stamps, leafOf(time.name), units)
  );
}

function extrasOf(container: Container, variable: Variable, spatial: readonly number[]): Extra[] {
  return coordinatesOf(container, variable).flatMap((coordinate, axis) => {
    if (spatial.includes(axis)) return [];
    const size = variable.shape[axis] ?? 0;
    requireWithin("listLength", size, `The length of a dimension of ${variable.name}`, "Cut the file into parts.");
    const dates = coordinate && datesOf(container, coordinate);
    const values = coordinate ? coordinateValues(container, coordinate) : range(size).map((index) => index + 1);
    const name = leafOf(coordinate?.name ?? variable.dimensions[axis] ?? "") || `dimension${axis + 1}`;
    return { axis, name, dated: Boolean(dates), labels: dates ?? values.map((value) => brief(value)) };
  });
}

/** Applies choices such as `level=500`. At most one dimension may remain, and it becomes the bands. */
function narrow(path: string, extras: readonly Extra[], choices: readonly string[]): (Extra & { start: number })[] {
  const narrowed = extras.map((extra) => ({ ...extra, start: 0 }));
  for (const [name, label = ""] of choices.map((choice) => choice.split("="))) {
    const extra = narrowed.find((one) => one.name === name);
    const start = extra?.labels.indexOf(Number.isNaN(Number(label)) ? label : brief(Number(label))) ?? -1;
    if (!extra || start < 0) {
      const held = extras.map((one) => `${one.name} (${listSome(one.labels, 20)})`).join("; ") || "nothing";
      throw badArgument(`${path} has no ${name}=${label}.`, `Beside rows and columns it has ${held}.`);
    }
    Object.assign(extra, { start, labels: [extra.labels[start]] });
  }
  const open = narrowed.filter(({ name, labels }) => labels.length > 1 && name !== VERSIONS);
  const other = open.find(({ dated }) => !dated) ?? open[0];
  if (open.length < 2 || !other) return narrowed;
  throw badArgument(
    `${path} varies along ${open.map(({ name }) => name).join(" and ")}, and only one can be the bands.`,
    `Choose a ${other.name} (${listSome(other.labels, 20)}) by adding ":${other.name}=${other.labels[0]}" to the name.`,
  );
}

function toHeader(
  path: string,
  container: Container,
  wanted: string | undefined,
  fileOf: (variable: Variable) => Pick<Layout, "path" | "stamp">,
): Header {
  const [name, ...choices] = wanted?.split(/(?:^|:)(?=[^:=]+=)/) ?? [];
  const entries = rastersOf(path, container).map((one) => [one.name.replaceAll("/", ":"), one] as const);
  const onlyChoices = name?.includes("=");
  const variable = chooseVariable(path, entries, onlyChoices ? undefined : name);
  const { geotransform, crs, stated, ...axes } = place(path, container, variable);
  const extras = narrow(
    `${path}:${leafOf(variable.name)}`,
    extrasOf(container, variable, [axes.xAxis, axes.yAxis]),
    name && onlyChoices ? [name, ...choices] : choices,
  );
  const series = extras.find(({ name, labels }) => labels.length > 1 && name !== VERSIONS);
  const merged = extras.find(({ name, labels }) => labels.length > 1 && name === VERSIONS);
  const moment = inScope(container, variable).find(
    (one) =>
      one.shape.every((size) => size === 1) &&
      isTime(one) &&
      `time ${textAttribute(variable, "coordinates")}`.split(" ").includes(leafOf(one.name)),
  );
  const date = series?.dated
    ? undefined
    : (extras.find(({ dated }) => dated)?.labels ?? (moment && datesOf(container, moment)))?.[0];
  const longName = textAttribute(variable, "long_name");
  const descriptions = series?.labels.map((label) => (series.dated ? label : `${series.name}=${label}`)) ?? [
    date ?? longName,
  ];
  const { format, band, invalid } = packingOf(variable, container.format === "NetCDF");
  const [width = 0, height = 0] = [variable.shape[axes.xAxis], variable.shape[axes.yAxis]];
  requireWithin("rasterSide", Math.max(width, height), `The longer side of ${path}`, "Cut it into parts.");
  const chunkBytes = (variable.chunks ?? []).reduce((bytes, size) => bytes * size, variable.bits / 8);
  requireWithin("blockBytes", chunkBytes, `The size in bytes of one chunk of ${path}`, "Rewrite it in smaller chunks.");
  const versions = merged && { axis: merged.axis, count: merged.labels.length, gap: band.nodata };
  const fixed = variable.shape.map((_, axis) => extras.find((extra) => extra.axis === axis)?.start ?? 0);
  const ownItems = Object.keys(variable.attributes).filter((key) => key.startsWith(OWN_ITEMS));
  const recorded = Object.fromEntries(ownItems.map((key) => [key, textAttribute(variable, key)]));
  const file = fileOf(variable);
  const layout: Layout = {
    path: file.path,
    stamp: file.stamp,
    width,
    height,
    blockWidth: Math.min(width, variable.chunks?.[axes.xAxis] ?? width),
    blockHeight: Math.min(height, variable.chunks?.[axes.yAxis] ?? 1),
    tiled: variable.chunks !== undefined,
    interleave: 1,
    bits: variable.bits,
    format,
    type: sampleType(path, format, variable.bits),
    bigEndian: false,
    codec: "none",
    predictor: 1,
    offsets: new Float64Array(),
    byteCounts: new Float64Array(),
    sparseValue: 0,
    slicing: { ...axes, format: container.format, variable, bandAxis: series?.axis ?? -1, fixed, versions },
    invalid,
  };
  return {
    format: container.format,
    layout,
    bands: descriptions.map((description) => ({ ...band, description, metadata: { ...band.metadata, ...recorded } })),
    geotransform,
    crs,
    stated,
    metadata: {
      ...container.metadata,
      variable: leafOf(variable.name),
      ...(longName && { long_name: longName }),
      ...(date && { [DATE_ITEM]: date }),
      ...recorded,
    },
  };
}

export async function readClassicHeader(source: ByteSource, variable: string | undefined): Promise<Header> {
  return toHeader(source.path, await openClassic(source), variable, () => source);
}

export async function readHdf4Header(source: ByteSource, variable: string | undefined): Promise<Header> {
  return toHeader(source.path, hdf4Container(source), variable, () => source);
}

export function readHdf5Header(source: ByteSource, variable: string | undefined): Promise<Header> {
  return withHdf5(source, (file) => toHeader(source.path, hdf5Container(file, source), variable, () => source));
}

export async function readZarrHeader(path: string, variable: string | undefined, trusted: boolean): Promise<Header> {
  const container = await zarrContainer({ path, trusted });
  return toHeader(path, container, variable, container.fileOf);
}

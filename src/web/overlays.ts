import { basename } from "node:path";
import type { Feature, Geometry } from "geojson";
import { applyAffine, corners, type Grid } from "../core/grid.ts";
import { asList, isRecord, type JsonObject } from "../core/json.ts";
import { placedGrid } from "../core/projection.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Owned } from "../data/fields/extents.ts";
import { describeMeasure } from "../render/figure.ts";
import { nameOfKey } from "../render/table-column.ts";
import { choroplethOf } from "../render/zone-map.ts";
import type { ZoneTable } from "../report/zone-table.ts";
import type { ToolFinished } from "../run/events.ts";
import { centroid, mapRings } from "../vector/geometry.ts";
import { crsOfLayer, placer } from "../vector/place.ts";
import { readVector } from "../vector/read.ts";
import type { Ring, Feature as ShapeWithProperties, VectorLayer } from "../vector/types.ts";
import { zonesOf } from "../vector/zones.ts";
import type { Shapes } from "./api.ts";
import { placementOf } from "./frames.ts";

const DETECTORS = /^(SM3Det|Strip_R_CNN|RemoteSAM|detect_objects|count_objects|locate_object)$/;
const MOST_FEATURES = 20_000;

export interface Detections {
  /** In the image's pixels. */
  readonly boxes: readonly ShapeWithProperties[];
}

export function isVectorFile(name: string): boolean {
  return /\.(geojson|shp|gpkg|zip|km[lz])$/i.test(name);
}

type Drawn = ShapeWithProperties & { readonly fill?: string; readonly label?: string; readonly zone?: string };

async function onMap(shapes: readonly Drawn[], grid: Grid, warnings: string[]): Promise<Shapes> {
  const { transform } = await placementOf(grid);
  const placed = (ring: Ring): number[][] => ring.map((pixel) => [...applyAffine(transform, pixel)]);
  const features = shapes.map((shape): Feature => {
    const { polygons, paths, properties, fill, label, zone } = shape;
    const areas = polygons
      .filter(([outline]) => outline?.length)
      .map(
        (rings): Geometry => ({
          type: "Polygon",
          coordinates: rings.map((ring) => placed([...ring, ...ring.slice(0, 1)])),
        }),
      );
    const lines = paths.map(
      (path): Geometry => ({ type: path.length > 1 ? "LineString" : "MultiPoint", coordinates: placed(path) }),
    );
    return {
      type: "Feature",
      properties: { about: properties, zone, fill, label, labelAt: label && applyAffine(transform, centroid(shape)) },
      geometry: { type: "GeometryCollection", geometries: [...areas, ...lines] },
    };
  });
  return { type: "FeatureCollection", features, warnings };
}

/** Some shapes of a file in any CRS, over a raster. */
async function placedOver(raster: Owned, layer: VectorLayer, shapes: readonly Drawn[]): Promise<Shapes> {
  const grid = placedGrid(raster);
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(`${basename(layer.path)} ${text}`);
  const place = await placer(
    crsOfLayer(layer, grid.crs, warn),
    grid,
    { vector: layer.path, raster: raster.path },
    warn,
  );
  if (shapes.length > MOST_FEATURES) warn(`has ${shapes.length} features; the first ${MOST_FEATURES} are drawn.`);
  return onMap(
    shapes.slice(0, MOST_FEATURES).map((shape) => ({ ...shape, ...place(shape) })),
    grid,
    warnings,
  );
}

export function readWithin(workspace: Workspace, path: string): Promise<VectorLayer> {
  return readVector(path, { guard: (sidecar) => workspace.readable(sidecar) });
}

export function vectorOnMap(layer: VectorLayer, raster: Owned): Promise<Shapes> {
  const zones = zonesOf(layer);
  const named = layer.features.map((shape, at) => ({ ...shape, zone: shape.polygons[0] && String(zones[at]?.name) }));
  return placedOver(raster, layer, named);
}

export async function zonesOnMap(layer: VectorLayer, { column, groupBy }: ZoneTable, raster: Owned): Promise<Shapes> {
  const { zones, style } = choroplethOf(layer, column, { groupBy });
  const shapes = zones.map(({ name, value, ...shape }) => ({
    ...shape,
    zone: name === null ? undefined : String(name),
    label: typeof name === "string" ? name : undefined,
    properties: { zone: nameOfKey(name), [describeMeasure(column, column.label)]: value },
  }));
  const legend = style && { style: { ...style, bands: [0] }, unit: column.unit };
  return { ...(await placedOver(raster, layer, shapes)), legend };
}

export async function boxesOnMap({ boxes }: Detections, image: Owned, map: Owned): Promise<Shapes> {
  const [own, wanted] = [await placementOf(image.grid), await placementOf(map.grid)];
  if (own.frame.id === wanted.frame.id) return onMap(boxes, image.grid, []);
  if (!own.frame.definition || !wanted.frame.definition)
    return onMap([], map.grid, ["The boxes are of an image in other coordinates."]);
  const features = boxes.map((box) => ({
    ...box,
    ...mapRings(box, (ring) => ring.map((pixel) => applyAffine(own.transform, pixel))),
  }));
  return placedOver(map, { path: image.path, crs: image.grid.crs, features }, features);
}

const isBox = (value: unknown): value is [number, number, number, number] =>
  Array.isArray(value) && value.length === 4 && value.every((each) => typeof each === "number");

/** The boxes that a step found in one image. */
export function detectionsOf({ tool, resolved, outcome }: ToolFinished): Detections | undefined {
  const image = resolved?.input_image_path ?? resolved?.image_path;
  if (!outcome.ok || !DETECTORS.test(tool) || typeof image !== "string") return undefined;
  const result: JsonObject = isRecord(outcome.value) ? outcome.value : { boxes: outcome.value };
  const given = result.boxes ?? result.box ?? outcome.parts?.boxes?.value;
  const boxes = (isBox(given) ? [given] : asList(given).filter(isBox)).map(([x, y, right, bottom], index) => {
    const facts = Object.entries({ label: result.labels ?? result.label, score: result.scores ?? result.score });
    const known = facts.flatMap(([name, values]) => (values ? [[name, asList(values)[index]]] : []));
    const outline = corners({ x, y, width: right - x, height: bottom - y });
    return { polygons: [[outline]], paths: [], properties: { box: index + 1, ...Object.fromEntries(known) } };
  });
  return boxes.length > 0 ? { boxes } : undefined;
}

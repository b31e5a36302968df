import type { Feature, FeatureCollection, Geometry } from "geojson";
import { applyAffine, corners, type Grid } from "../core/grid.ts";
import { asList, isRecord, type JsonObject } from "../core/json.ts";
import { placedGrid } from "../core/projection.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Raster } from "../raster/types.ts";
import type { ToolFinished } from "../run/events.ts";
import { crsOfLayer, placer } from "../vector/place.ts";
import { readVector } from "../vector/read.ts";
import type { Ring, Feature as ShapeWithProperties } from "../vector/types.ts";
import { placementOf } from "./frames.ts";

const DETECTORS = /^(SM3Det|Strip_R_CNN|RemoteSAM|detect_objects|locate_object)$/;
const MOST_FEATURES = 20_000;

/** In a map's coordinates. Each feature's own properties are under `about`, where none can pass for its geometry. */
type Shapes = FeatureCollection & { readonly warnings: readonly string[] };

export interface Detections {
  /** As the call named it. */
  readonly image: string;
  /** In the image's pixels. */
  readonly boxes: readonly ShapeWithProperties[];
}

export function isVectorFile(name: string): boolean {
  return /\.(geojson|shp|gpkg|zip|km[lz])$/i.test(name);
}

async function onMap(shapes: readonly ShapeWithProperties[], grid: Grid, warnings: string[]): Promise<Shapes> {
  const { transform } = await placementOf(grid);
  const placed = (ring: Ring): number[][] => ring.map((pixel) => [...applyAffine(transform, pixel)]);
  const features = shapes.map(({ polygons, paths, properties }): Feature => {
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
      properties: { about: properties },
      geometry: { type: "GeometryCollection", geometries: [...areas, ...lines] },
    };
  });
  return { type: "FeatureCollection", features, warnings };
}

/** A vector file in any CRS, over a raster. */
export async function vectorOnMap(path: string, raster: Raster, workspace: Workspace): Promise<Shapes> {
  const grid = placedGrid(raster);
  const layer = await readVector(path, { guard: (sidecar) => workspace.readable(sidecar) });
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(`${workspace.nameOf(path)} ${text}`);
  const place = await placer(crsOfLayer(layer, grid.crs, warn), grid, { vector: path, raster: raster.path }, warn);
  if (layer.features.length > MOST_FEATURES)
    warn(`has ${layer.features.length} features; the first ${MOST_FEATURES} are drawn.`);
  const shapes = layer.features.slice(0, MOST_FEATURES).map((feature) => ({ ...feature, ...place(feature) }));
  return onMap(shapes, grid, warnings);
}

export async function boxesOnMap({ boxes }: Detections, image: Grid, map: Grid): Promise<Shapes> {
  const isSameFrame = (await placementOf(image)).frame.id === (await placementOf(map)).frame.id;
  return isSameFrame ? onMap(boxes, image, []) : onMap([], map, ["The boxes are of an image in other coordinates."]);
}

const isBox = (value: unknown): value is [number, number, number, number] =>
  Array.isArray(value) && value.length === 4 && value.every((each) => typeof each === "number");

/** The boxes that a step found in one image. */
export function detectionsOf({ tool, resolved, outcome }: ToolFinished): Detections | undefined {
  const image = resolved?.input_image_path ?? resolved?.image_path;
  if (!outcome.ok || !DETECTORS.test(tool) || typeof image !== "string") return undefined;
  const result: JsonObject = isRecord(outcome.value) ? outcome.value : { boxes: outcome.value };
  const given = result.boxes ?? result.box;
  const boxes = (isBox(given) ? [given] : asList(given).filter(isBox)).map(([x, y, right, bottom], index) => {
    const facts = Object.entries({ label: result.labels ?? result.label, score: result.scores ?? result.score });
    const known = facts.flatMap(([name, values]) => (values ? [[name, asList(values)[index]]] : []));
    const outline = corners({ x, y, width: right - x, height: bottom - y });
    return { polygons: [[outline]], paths: [], properties: { box: index + 1, ...Object.fromEntries(known) } };
  });
  return boxes.length > 0 ? { image, boxes } : undefined;
}

import ScaleLine from "ol/control/ScaleLine.js";
import Zoom from "ol/control/Zoom.js";
import { boundingExtent, containsCoordinate, getCenter, getIntersection, getWidth, intersects } from "ol/extent.js";
import Feature from "ol/Feature.js";
import GeoJSON from "ol/format/GeoJSON.js";
import LineString from "ol/geom/LineString.js";
import Point from "ol/geom/Point.js";
import Polygon from "ol/geom/Polygon.js";
import DragBox from "ol/interaction/DragBox.js";
import Draw from "ol/interaction/Draw.js";
import { defaults as defaultInteractions } from "ol/interaction/defaults.js";
import type BaseLayer from "ol/layer/Base.js";
import LayerGroup from "ol/layer/Group.js";
import TileLayer from "ol/layer/Tile.js";
import VectorLayer from "ol/layer/Vector.js";
import OlMap from "ol/Map.js";
import { getPointResolution } from "ol/proj.js";
import TileImage from "ol/source/TileImage.js";
import VectorSource from "ol/source/Vector.js";
import type Style from "ol/style/Style.js";
import TileGrid from "ol/tilegrid/TileGrid.js";
import View from "ol/View.js";
import type { Frame, MapFile, Shapes, TileStyle } from "../api.ts";
import { naming, query } from "./http.ts";
import { BORDERS, LAND, nameOn, outline, zoneLook } from "./looks.ts";
import { converter, cornersOf, isSomewhere, LON_LAT, type Place, projectionOf, ringIn } from "./projections.ts";
import type { Pen, Sketch } from "./session.ts";

const TILE_SIDE = 256;
/** Outlines lie over every raster and filled zone. */
const Z = { land: -1, borders: 500, outlines: 1000, marks: 2000 };
/** Borders are too coarse to lie over an image that is seen at fewer metres to a pixel than this. */
const BORDER_METRES = 200;
/** A file that spans less of the view than this is as good as out of sight. */
const LEAST_SEEN = 0.05;
/** With more shapes than this, their outlines are thin. */
const MANY_SHAPES = 100;

export interface DrawnRaster {
  readonly file: MapFile;
  readonly style: TileStyle;
  /** Its side of the swipe. */
  readonly side: "before" | "after";
}

/** It keeps its tiles and features for as long as its key stays. */
export type Drawn = { readonly key: string; readonly id: string; readonly opacity: number } & (
  | DrawnRaster
  | { readonly shapes: Shapes }
);

export interface PickedShape {
  /** Its overlay's. */
  readonly id: string;
  readonly zone?: string;
  readonly properties: Record<string, unknown>;
}

export interface StageEvents {
  onPick(place: Place, shape: PickedShape | undefined): void;
  onDrawn(places: Place[]): void;
  onBusy(busy: boolean): void;
  onMove(): void;
  onTileError(url: string): void;
}

function tileSource({ file, style }: DrawnRaster): TileImage {
  const { extent, width, height, band, stamp, frame } = file;
  const [across, down] = [(extent[2] - extent[0]) / width, (extent[3] - extent[1]) / height];
  const top = Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / TILE_SIDE)));
  const resolutions = Array.from({ length: top + 1 }, (_, zoom) => across * 2 ** (top - zoom));
  const tileGrid = new TileGrid({ extent, resolutions, tileSize: [TILE_SIDE, (TILE_SIDE * down) / across] });
  const own = band === undefined ? style : { ...style, bands: [band] };
  const search = query({ ...naming("file", file), stamp, style: JSON.stringify(own) });
  return new TileImage({
    projection: projectionOf(frame),
    tileGrid,
    interpolate: false,
    transition: 0,
    wrapX: false,
    tileUrlFunction: ([zoom = 0, x, y]) => `/api/tiles/${top - zoom}/${x}/${y}${search}`,
  });
}

const newSource = (features: Feature[] = []): VectorSource => new VectorSource({ features, wrapX: false });

/** The map itself. Its coordinates are those of the file that it follows, and all else is converted to them. */
export class Stage {
  private readonly map: OlMap;
  private readonly scale = new ScaleLine();
  private readonly box = new DragBox({ className: "drawing" });
  private readonly polygon = new Draw({ type: "Polygon", style: outline("#fff"), stopClick: true });
  private readonly land = newSource();
  private readonly area = newSource();
  private readonly marks = newSource();
  private layers = new Map<string, BaseLayer>();
  private file: MapFile | undefined;
  private pen: Pen["draws"] | undefined;

  constructor(
    private readonly target: HTMLElement,
    private readonly events: () => StageEvents,
  ) {
    const borders = (_: unknown, size: number): Style[] => {
      const view = this.map.getView();
      return getPointResolution(view.getProjection(), size, view.getCenter() ?? []) > BORDER_METRES ? [BORDERS] : [];
    };
    const marked = outline("#fff");
    const layers = [
      new VectorLayer({ source: this.land, style: [LAND, BORDERS], zIndex: Z.land, className: "land" }),
      new VectorLayer({ source: this.land, style: borders, zIndex: Z.borders, className: "borders" }),
      new VectorLayer({ source: this.area, style: outline("#fff", 2, [7, 5]), zIndex: Z.marks, className: "area" }),
      new VectorLayer({ source: this.marks, style: (each) => [...marked, ...nameOn(each)], zIndex: Z.marks }),
    ];
    const still = { altShiftDragRotate: false, pinchRotate: false, doubleClickZoom: false };
    const interactions = defaultInteractions(still).extend([this.box, this.polygon]);
    this.map = new OlMap({ target, layers, controls: [new Zoom()], interactions });
    this.map.on("click", ({ coordinate }) => this.click(coordinate as Place));
    this.map.on("loadstart", () => events().onBusy(true));
    this.map.on("loadend", () => events().onBusy(false));
    this.map.on("moveend", () => events().onMove());
    this.box.on("boxend", () => events().onDrawn(cornersOf(this.box.getGeometry().getExtent())));
    this.polygon.on("drawend", ({ feature }) => {
      const [ring = []] = (feature.getGeometry() as Polygon).getCoordinates();
      // The click that ends the polygon must find the pen still there.
      setTimeout(() => events().onDrawn(ring.slice(0, -1) as Place[]));
    });
  }

  dispose(): void {
    this.map.dispose();
  }

  /** Takes the file's coordinates, and moves only if the file would otherwise be out of sight. */
  follow(file: MapFile | undefined): void {
    const old = this.file;
    this.file = file;
    if (!file) return;
    const { frame, extent, width } = file;
    const projection = projectionOf(frame);
    if (!old || projection !== projectionOf(old.frame)) {
      const pixel = (extent[2] - extent[0]) / width;
      const view = new View({ projection, multiWorld: true, enableRotation: false, minResolution: pixel / 1024 });
      const [seen, convert] = [this.map.getView(), converter(old?.frame ?? frame, frame)];
      const [[x = 0, y = 0] = [], size = 0] = [seen.getCenter(), seen.getResolution()];
      const [centre, beside] = [convert([x, y]), convert([x, y + size])];
      const resolution = Math.hypot(beside[0] - centre[0], beside[1] - centre[1]);
      this.map.setView(view);
      this.map.removeControl(this.scale);
      if (frame.definition) this.map.addControl(this.scale);
      if (old && containsCoordinate(extent, centre) && resolution > 0) {
        view.setCenter(centre);
        view.setResolution(resolution);
      } else this.fit();
    }
    const visible = this.visibleExtent();
    const isLost = String(extent) !== String(old?.extent) && getWidth(extent) < getWidth(visible) * LEAST_SEEN;
    if (isLost || !intersects(visible, extent)) this.fit();
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.target;
    const margin = Math.min(64, clientHeight / 7);
    // Where there is room, the image stays clear of the cards on the right.
    const padding = [margin, clientWidth > 800 ? 300 : 16, margin, 16];
    if (this.file) this.map.getView().fit(this.file.extent, { padding });
  }

  /** Where the middle of what is seen of the file lies, from 0 at the map's left to 1 at its right. */
  middleOfImage(): number {
    const visible = this.visibleExtent();
    const [x = 0] = getCenter(getIntersection(visible, this.file?.extent ?? visible));
    return (x - (visible[0] ?? 0)) / getWidth(visible) || 0.5;
  }

  /** A box of degrees around the view. It changes only once the view has moved far. */
  surroundings(): number[] | undefined {
    if (!this.file?.frame.definition) return undefined;
    const { frame } = this.file;
    const degrees = frame.units === "degrees" ? frame : LON_LAT;
    const [around, own] = [this.visibleExtent(), this.file.extent].map((extent) =>
      ringIn(degrees, frame, cornersOf(extent)).filter(isSomewhere),
    ) as [Place[], Place[]];
    const [west = 0, south = 0, east = 0, north = 0] = boundingExtent(around.length > 0 ? around : own);
    const step = 2 ** Math.ceil(Math.log2(Math.min(64, Math.max(1, east - west, north - south))));
    const snapped = (value: number, round: (x: number) => number, by: number): number =>
      (round(value / step) + by) * step;
    // Far from its own place, a local projection folds the world over itself.
    const [x = 0, y = 0] = getCenter(boundingExtent(own));
    const reach = frame.units === "metres" ? 45 : 180;
    const box = getIntersection(
      [
        snapped(west, Math.floor, -1),
        snapped(south, Math.floor, -1),
        snapped(east, Math.ceil, 1),
        snapped(north, Math.ceil, 1),
      ],
      [x - reach, Math.max(-89, y - reach), x + reach, Math.min(89, y + reach)],
    );
    return box.every(Number.isFinite) ? box : undefined;
  }

  /** What Enter does: a click in the middle, or with the pen for boxes, the whole view. */
  enter(): void {
    if (this.pen === "box") this.events().onDrawn(cornersOf(this.visibleExtent()));
    else if (this.pen === "polygon") this.polygon.finishDrawing();
    else if (this.file) this.click(this.map.getView().getCenter() as Place);
  }

  setPen(pen: Pen["draws"] | undefined): void {
    if (pen !== this.pen) this.polygon.abortDrawing();
    this.pen = pen;
    this.box.setActive(pen === "box");
    this.polygon.setActive(pen === "polygon");
  }

  /** From top to bottom. */
  show(drawn: readonly Drawn[]): void {
    const old = this.layers;
    this.layers = new Map();
    for (const [index, each] of drawn.entries()) {
      const layer =
        old.get(each.key) ?? ("shapes" in each ? this.shapesLayer(each.id, each.shapes) : this.rasterLayer(each));
      if (!old.has(each.key)) this.map.addLayer(layer);
      layer.setOpacity(each.opacity);
      layer.setZIndex(drawn.length - index + ("shapes" in each && !each.shapes.legend ? Z.outlines : 0));
      this.layers.set(each.key, layer);
    }
    for (const [key, layer] of old) if (!this.layers.has(key)) this.map.removeLayer(layer)?.dispose();
  }

  showLand(rings: readonly (readonly Place[])[]): void {
    this.fill(
      this.land,
      rings.map((places) => ({ places, frame: this.file?.frame.units === "degrees" ? this.file.frame : undefined })),
    );
  }

  showArea(rings: readonly (readonly Place[])[], frame?: Frame): void {
    this.fill(
      this.area,
      rings.map((places) => ({ places, frame })),
    );
  }

  showMarks(sketches: readonly Sketch[]): void {
    this.fill(this.marks, sketches);
  }

  private fill(source: VectorSource, sketches: readonly Sketch[]): void {
    const own = this.file?.frame;
    const fromDegrees = own && converter(LON_LAT, own);
    const features = sketches.flatMap(({ places, frame, label }) => {
      const ring =
        own && fromDegrees ? places.map(frame ? converter(frame, own) : fromDegrees).filter(isSomewhere) : [];
      const [first] = ring;
      if (!first) return [];
      const geometry =
        ring.length > 2 ? new Polygon([[...ring, first]]) : ring[1] ? new LineString(ring) : new Point(first);
      return new Feature({ geometry, label, labelAt: getCenter(geometry.getExtent()) });
    });
    source.clear(true);
    source.addFeatures(features);
  }

  private visibleExtent(): number[] {
    return this.map.getView().calculateExtent(this.map.getSize());
  }

  private rasterLayer(drawn: DrawnRaster): TileLayer {
    const source = tileSource(drawn);
    // The map says that it is loading only with its next frame.
    this.events().onBusy(true);
    this.map.once("rendercomplete", () => this.events().onBusy(false));
    source.on("tileloaderror", ({ tile }) =>
      this.events().onTileError(
        source.getTileUrlFunction()(tile.getTileCoord(), 1, projectionOf(drawn.file.frame)) ?? "",
      ),
    );
    return new TileLayer({ source, className: `raster ${drawn.side}` });
  }

  private shapesLayer(id: string, shapes: Shapes): BaseLayer {
    const projection = this.map.getView().getProjection();
    const features = new GeoJSON({ dataProjection: projection, featureProjection: projection }).readFeatures(shapes);
    // Each order of drawing costs a pass, so very many zones share one.
    for (const [rank, feature] of features.entries()) feature.set("rank", features.length > 1000 ? 0 : rank, true);
    const source = newSource(features);
    const style = shapes.legend ? zoneLook : outline("#ffd21f", features.length > MANY_SHAPES ? 0.8 : 2);
    const layers = [
      new VectorLayer({ source, style, className: "shapes", properties: { id } }),
      new VectorLayer({ source, style: nameOn, declutter: true, className: "names" }),
    ];
    return new LayerGroup({ layers });
  }

  private click(place: Place): void {
    if (this.pen === "point") this.events().onDrawn([place]);
    if (this.pen) return;
    const shape = this.map.forEachFeatureAtPixel(
      this.map.getPixelFromCoordinate(place),
      (feature, layer): PickedShape => ({
        id: layer.get("id"),
        zone: feature.get("zone"),
        properties: feature.get("about"),
      }),
      { layerFilter: (layer) => layer.get("id") !== undefined },
    );
    this.events().onPick(place, shape);
  }
}

import ScaleLine from "ol/control/ScaleLine.js";
import Zoom from "ol/control/Zoom.js";
import { intersects } from "ol/extent.js";
import Feature, { type FeatureLike } from "ol/Feature.js";
import GeoJSON from "ol/format/GeoJSON.js";
import Point from "ol/geom/Point.js";
import { fromExtent } from "ol/geom/Polygon.js";
import DragBox from "ol/interaction/DragBox.js";
import { defaults as defaultInteractions } from "ol/interaction/defaults.js";
import TileLayer from "ol/layer/Tile.js";
import VectorLayer from "ol/layer/Vector.js";
import OlMap from "ol/Map.js";
import Projection from "ol/proj/Projection.js";
import TileImage from "ol/source/TileImage.js";
import VectorSource from "ol/source/Vector.js";
import { Circle, Fill, Stroke, Style } from "ol/style.js";
import TileGrid from "ol/tilegrid/TileGrid.js";
import View from "ol/View.js";
import type { Extent, Frame, MapFile, TileStyle } from "../api.ts";
import { query } from "./http.ts";

const TILE_SIDE = 256;

export type Place = [x: number, y: number];

export interface Drawn {
  readonly id: string;
  readonly file: MapFile;
  readonly style: TileStyle;
  readonly opacity: number;
  /** Its side of the swipe. */
  readonly side: "before" | "after";
}

export interface StageEvents {
  onPick(place: Place, properties: Record<string, unknown> | undefined): void;
  onBox(extent: Extent): void;
  onBusy(busy: boolean): void;
  onTileError(url: string): void;
}

/** A dark line under a bright one shows on any image. */
function outline(color: string, lineDash?: number[]): Style[] {
  const stroked = (stroke: Stroke): Style =>
    new Style({ stroke, fill: new Fill({ color: "#0000" }), image: new Circle({ radius: 6, stroke }) });
  return [stroked(new Stroke({ color: "#000a", width: 4 })), stroked(new Stroke({ color, width: 2, lineDash }))];
}

function projectionOf({ id, units }: Frame): Projection | string {
  if (units === "degrees" || units === "mercator") return units === "degrees" ? "EPSG:4326" : "EPSG:3857";
  return new Projection({ code: id, units: "m", getPointResolution: (resolution) => resolution });
}

function tileSource({ file, style }: Drawn, projection: Projection): TileImage {
  const { extent, width, height, path, band, stamp } = file;
  const [across, down] = [(extent[2] - extent[0]) / width, (extent[3] - extent[1]) / height];
  const top = Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / TILE_SIDE)));
  const resolutions = Array.from({ length: top + 1 }, (_, zoom) => across * 2 ** (top - zoom));
  const tileGrid = new TileGrid({ extent, resolutions, tileSize: [TILE_SIDE, (TILE_SIDE * down) / across] });
  const search = query({
    file: path,
    stamp,
    style: JSON.stringify(band === undefined ? style : { ...style, bands: [band] }),
  });
  return new TileImage({
    projection,
    tileGrid,
    interpolate: false,
    transition: 0,
    wrapX: false,
    tileUrlFunction: ([zoom = 0, x, y]) => `/api/tiles/${top - zoom}/${x}/${y}${search}`,
  });
}

/** The map itself. It has no base map, and its coordinates are the data's own. */
export class Stage {
  private readonly map: OlMap;
  private readonly scale = new ScaleLine();
  private readonly box = new DragBox({ className: "drawing" });
  private readonly shapes = new VectorSource({ wrapX: false });
  private readonly area = new VectorSource({ wrapX: false });
  private readonly pin = new VectorSource({ wrapX: false });
  private rasters = new Map<string, TileLayer>();
  private file: MapFile | undefined;

  constructor(
    private readonly target: HTMLElement,
    private readonly events: () => StageEvents,
  ) {
    const vectors = [
      new VectorLayer({ source: this.shapes, style: outline("#ffd21f"), zIndex: 1000 }),
      new VectorLayer({ source: this.area, style: outline("#fff", [7, 5]), zIndex: 1001 }),
      new VectorLayer({ source: this.pin, style: outline("#fff"), zIndex: 1002 }),
    ];
    const interactions = defaultInteractions({
      altShiftDragRotate: false,
      pinchRotate: false,
      doubleClickZoom: false,
    }).extend([this.box]);
    this.map = new OlMap({ target, layers: vectors, controls: [new Zoom()], interactions });
    this.map.on("click", ({ coordinate }) => this.pick(coordinate as Place));
    this.map.on("loadstart", () => events().onBusy(true));
    this.map.on("loadend", () => events().onBusy(false));
    this.box.on("boxend", () => events().onBox(this.box.getGeometry().getExtent() as Extent));
  }

  /** Takes the file's coordinates, and moves only if the file would otherwise be out of sight. */
  follow(file: MapFile | undefined): void {
    const isNewFrame = file?.frame.id !== this.file?.frame.id;
    this.file = file;
    if (!file) return;
    const { frame, extent, width } = file;
    if (isNewFrame) {
      const pixel = (extent[2] - extent[0]) / width;
      const limits = { minResolution: pixel / 1024, maxResolution: pixel * Math.max(width, 1000) };
      this.map.setView(
        new View({ projection: projectionOf(frame), multiWorld: true, enableRotation: false, ...limits }),
      );
      this.map.removeControl(this.scale);
      if (frame.units !== "other") this.map.addControl(this.scale);
    }
    if (isNewFrame || !intersects(this.visibleExtent(), extent)) this.fit();
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.target;
    const margin = Math.min(64, clientHeight / 7);
    // Where there is room, the image stays clear of the cards on the right.
    const padding = [margin, clientWidth > 800 ? 300 : 16, margin, 16];
    if (this.file) this.map.getView().fit(this.file.extent, { padding });
  }

  visibleExtent(): Extent {
    return this.map.getView().calculateExtent() as Extent;
  }

  pickCentre(): void {
    if (this.file) this.pick(this.map.getView().getCenter() as Place);
  }

  setDrawing(drawing: boolean): void {
    this.box.setActive(drawing);
  }

  /** From top to bottom. A layer that has not changed keeps its tiles. */
  showRasters(drawn: readonly Drawn[]): void {
    const old = this.rasters;
    this.rasters = new Map();
    for (const [index, each] of drawn.entries()) {
      const key = JSON.stringify([each.id, each.file, each.style, each.side]);
      const layer = old.get(key) ?? this.addRaster(each);
      layer.setOpacity(each.opacity);
      layer.setZIndex(drawn.length - index);
      this.rasters.set(key, layer);
    }
    for (const [key, layer] of old) if (!this.rasters.has(key)) this.map.removeLayer(layer)?.dispose();
  }

  showShapes(collections: readonly object[]): void {
    const projection = this.map.getView().getProjection();
    const format = new GeoJSON({ dataProjection: projection, featureProjection: projection });
    this.shapes.clear();
    this.shapes.addFeatures(collections.flatMap((collection) => format.readFeatures(collection)));
  }

  showMarks(area: Extent | undefined, pin: Place | undefined): void {
    this.area.clear();
    this.pin.clear();
    if (area) this.area.addFeature(new Feature(fromExtent(area)));
    if (pin) this.pin.addFeature(new Feature(new Point(pin)));
  }

  private addRaster(drawn: Drawn): TileLayer {
    const source = tileSource(drawn, this.map.getView().getProjection());
    source.on("tileloaderror", ({ tile }) =>
      this.events().onTileError(
        source.getTileUrlFunction()(tile.getTileCoord(), 1, this.map.getView().getProjection()) ?? "",
      ),
    );
    const layer = new TileLayer({ source, className: `raster ${drawn.side}` });
    this.map.addLayer(layer);
    return layer;
  }

  private pick(place: Place): void {
    const isShape = (layer: { getSource(): unknown }): boolean => layer.getSource() === this.shapes;
    const [shape]: FeatureLike[] = this.map.getFeaturesAtPixel(this.map.getPixelFromCoordinate(place), {
      layerFilter: isShape,
    });
    this.events().onPick(place, shape?.get("about"));
  }
}

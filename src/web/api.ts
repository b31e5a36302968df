// What the server and its page say to each other. Both ship together, so none of it is a public format.
import type { FeatureCollection } from "geojson";
import type { Point } from "../core/grid.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { TileStyle } from "../render/tile-style.ts";
import type { Ending } from "../run/events.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";

export type { TileStyle };
export type Extent = [west: number, south: number, east: number, north: number];

/** The coordinates of a map: a CRS, or for a raster that is not north-up in one, its columns and negated rows. */
export interface Frame {
  readonly id: string;
  readonly label: string;
  readonly units: "metres" | "degrees" | "mercator" | "other";
  /** For proj4. A frame without one shows only its own layers. */
  readonly definition?: string;
  /** 180 for longitudes that run from 0 to 360. */
  readonly middle?: number;
}

export interface Band {
  readonly path: string;
  readonly band: number;
}

/** One image: a file, one of its bands where those are dates, a scene, or one time of a query. */
export interface Source {
  /** For a query, its data folder. */
  readonly path: string;
  readonly band?: number;
  /** The bands of a scene, in the layer's order. The first is the finest. */
  readonly parts?: readonly Band[];
  /** `run` lends the query its files. */
  readonly query?: { readonly expression: string; readonly run?: string; readonly slice: number };
}

export interface MapFile extends Source {
  readonly id: string;
  readonly name: string;
  /** Changes whenever the file does. */
  readonly stamp: string;
  readonly date?: string;
  readonly frame: Frame;
  readonly extent: Extent;
  readonly width: number;
  readonly height: number;
}

/** One variable, on one date or many. */
export interface Layer {
  readonly id: string;
  readonly title: string;
  readonly origin: string;
  readonly facts: readonly string[];
  readonly bands: readonly string[];
  readonly files: readonly MapFile[];
  /** Sets of three bands that it can be shown in, by name. The first is the default. */
  readonly composites?: Readonly<Record<string, readonly number[]>>;
  /** The step that it is of, and the id of the file which that step's answer is about. */
  readonly step?: string;
  readonly about?: string;
}

/** Shapes to draw over the rasters: a vector file, or the boxes or the zones of a step. */
export interface Overlay {
  readonly id: string;
  readonly title: string;
  readonly source:
    | { readonly path: string }
    | { readonly run: string; readonly step: string; readonly kind: "boxes" | "zones" };
  readonly step?: string;
  /** It is not filled. */
  readonly isOutline: boolean;
  /** The file whose shapes can be chosen as the area, and the field that names them. */
  readonly zones?: { readonly path: string; readonly field?: string };
}

/** In a map's coordinates. Each feature's own properties are under `about`, where none can pass for its geometry. */
export interface Shapes extends FeatureCollection {
  readonly warnings: readonly string[];
  /** Where the features have a `fill`. */
  readonly legend?: Styled;
}

export interface Contents {
  readonly layers: readonly Layer[];
  readonly overlays: readonly Overlay[];
}

export interface FolderContents extends Contents {
  readonly unreadable: readonly { readonly name: string; readonly reason: string }[];
  readonly others: readonly string[];
  /** What a query can name. */
  readonly variables: readonly { readonly name: string; readonly derived: boolean }[];
  /** Files that were dropped onto the folder, and are kept beside it. */
  readonly added: readonly string[];
}

/** A step's result, which later forms, queries and questions on the folder can use. */
export interface Result {
  /** They refer to it as `$` and this. */
  readonly id: string;
  readonly run: string;
  /** When that run began. A deleted run's name can be given to another. */
  readonly time: string;
  readonly step: string;
  readonly title: string;
  readonly kind: "files" | "table" | "series" | "value";
  /** `name` is the path within its run. */
  readonly files: readonly { readonly path: string; readonly name: string; readonly kind: FileKind }[];
  readonly isMapped: boolean;
}

export type FileKind = "raster" | "vector" | "picture" | "other";

/** What a form needs to know of a file. */
export interface FileFacts {
  readonly bands?: readonly string[];
  readonly fields?: readonly string[];
}

export interface Folder {
  readonly path: string;
  readonly label: string;
  /** The name under which more files can be uploaded into it. */
  readonly batch?: string;
}

export interface Setup {
  readonly version: string;
  readonly model: string;
  readonly providers: readonly { readonly name: string; readonly keyVariable: string; readonly hasKey: boolean }[];
  readonly folders: readonly Folder[];
  /** The folder that was last worked on. */
  readonly lastFolder?: string;
  /** How each method of the query language is written. */
  readonly methods: Readonly<Record<string, string>>;
  readonly uploadMegabytes: number;
  /** For a style of classes that names no colours. The last is for any other value. */
  readonly classColours: readonly string[];
  /** A few colours along each ramp. */
  readonly ramps: Readonly<Record<string, readonly string[]>>;
}

export interface Styled {
  readonly style: TileStyle;
  readonly unit?: string;
  /** Of the style's classes, in order. */
  readonly names?: readonly string[];
}

export interface Reading {
  readonly name: string;
  readonly date?: string;
  /** Absent where the place lies outside the file. */
  readonly pixel?: readonly [column: number, row: number];
  /** One for each band asked for; null is no data. */
  readonly values: readonly (number | null)[];
  readonly unit?: string;
  /** Stored integers for which no calibration is known. */
  readonly raw: boolean;
}

export interface Probe {
  readonly lonLat?: readonly [number, number];
  readonly readings: readonly Reading[];
}

/** A ring of longitudes and latitudes, the zones of one name, or a box in a frame's coordinates. */
export type Area =
  | { readonly ring: readonly Point[] }
  | { readonly zone: { readonly path: string; readonly field?: string; readonly name: string } }
  | { readonly frame: string; readonly extent: Extent };

export interface Outline {
  readonly label: string;
  /** In longitude and latitude. */
  readonly edges: readonly (readonly Point[])[];
}

/** The data that a question is about. */
export interface Scope {
  readonly folder: string;
  readonly area?: Area;
}

export interface StepView {
  readonly id: string;
  readonly tool: string;
  readonly args: Json;
  readonly outcome?: Outcome;
  readonly ms?: number;
  /** From 0 to 1, while it runs. */
  readonly progress?: number;
  /** The first rows of a result that is no files, and the number of all. */
  readonly table?: { readonly rows: readonly JsonObject[]; readonly count: number };
  /** The interval and the p-value of a single number, in words. */
  readonly certainty?: readonly string[];
  /** An earlier result that the run uses, or a raster's cut to the area. */
  readonly role?: "earlier" | "cut";
  /** It read whole images, though the run has an area. */
  readonly ignoresArea?: boolean;
  /** What its chart is of. */
  readonly chart?: string;
}

export interface Turn {
  readonly question: string;
  readonly steps: StepView[];
  ending?: Ending & { readonly ms: number };
}

export interface RunSummary {
  readonly id: string;
  readonly question: string;
  readonly time: string;
  readonly model: string;
  readonly isReplay: boolean;
  readonly folder: string;
  /** The start of the last answer. */
  readonly answer?: string;
  readonly status: "running" | "answered" | "stopped" | "unanswered" | "interrupted";
}

export interface RunView extends RunSummary, Scope {
  readonly turns: readonly Turn[];
  /** For one call that was made by hand. */
  readonly tool?: string;
  readonly areaLabel?: string;
  /** What its queries gained to keep to the area. */
  readonly selection?: string;
  /** For a run on clipped copies: the rasters that its area left out, each with the reason. */
  readonly leftOut: readonly string[];
  /** For a replay: what it found, and of that what has changed. */
  readonly verdict?: { readonly isReproduced: boolean; readonly lines: readonly string[] };
  readonly changes?: readonly string[];
}

export type Control =
  | "files"
  | "named"
  | "pairs"
  | "band"
  | "band_names"
  | "attribute"
  | "choice"
  | "number"
  | "list"
  | "boxes"
  | "points"
  | "query"
  | "text"
  | "json";

export interface Field {
  readonly name: string;
  readonly description: string;
  readonly type: string;
  readonly control: Control;
  /** It takes a list. */
  readonly many?: boolean;
  /** For files: which, and whether a query or polygons drawn as examples can stand in for them. */
  readonly holds?: "raster" | "scene" | "vector" | "any";
  readonly takesQuery?: boolean;
  readonly takesExamples?: boolean;
  /** The number of a file's first band. */
  readonly firstBand?: 0 | 1;
  readonly choices?: readonly Json[];
  readonly required: boolean;
  readonly default?: Json;
}

export interface ToolForm {
  readonly name: string;
  readonly kit: string;
  readonly summary: string;
  readonly details?: string;
  /** Everyday words for what it is used for. */
  readonly keywords: string;
  readonly fields: readonly Field[];
}

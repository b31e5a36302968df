// What the server and its page say to each other. Both ship together, so none of it is a public format.
import type { Json } from "../core/json.ts";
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
}

/** A file, or where its bands are dates, one of those. */
export interface Source {
  readonly path: string;
  readonly band?: number;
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
}

/** Shapes to draw over the rasters: a vector file, or the boxes that a step found. */
export interface Overlay {
  readonly id: string;
  readonly title: string;
  readonly source: { readonly path: string } | { readonly run: string; readonly step: string };
}

export interface Contents {
  readonly layers: readonly Layer[];
  readonly overlays: readonly Overlay[];
}

export interface FolderContents extends Contents {
  readonly unreadable: readonly { readonly name: string; readonly reason: string }[];
  readonly others: readonly string[];
  readonly examples: readonly string[];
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
  readonly folders: readonly Folder[];
  readonly uploadMegabytes: number;
  /** A few colours along each ramp. */
  readonly ramps: Readonly<Record<string, readonly string[]>>;
  /** The last is for any other value. */
  readonly classColours: readonly string[];
}

export interface Styled {
  readonly style: TileStyle;
  readonly unit?: string;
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

export interface Area {
  readonly frame: string;
  readonly extent: Extent;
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
  readonly status: "running" | "answered" | "stopped" | "unanswered" | "interrupted";
}

export interface RunView extends RunSummary, Scope {
  readonly turns: readonly Turn[];
  /** The rasters that an area left out, each with the reason. */
  readonly leftOut: readonly string[];
  /** For a replay by this server: what it found changed. */
  readonly changes?: readonly string[];
}

export interface Field {
  readonly name: string;
  readonly description: string;
  readonly type: string;
  readonly control: "files" | "text" | "json" | "choice";
  readonly choices?: readonly Json[];
  readonly required: boolean;
  readonly default?: Json;
}

export interface ToolForm {
  readonly name: string;
  readonly kit: string;
  readonly summary: string;
  readonly details?: string;
  readonly fields: readonly Field[];
}

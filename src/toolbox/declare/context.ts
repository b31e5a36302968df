import type { Json } from "../../core/json.ts";
import type { BandInput, Field } from "../../data/fields/field.ts";
import type { Reader } from "../../data/reader.ts";
import type { ResampleMethod } from "../../engine/input.ts";
import type { Job } from "../../engine/job.ts";
import type { OutputType } from "../../engine/machine.ts";
import type { Profile, Validity } from "../../engine/policy.ts";
import type { Raster } from "../../raster/types.ts";
import type { Meaning, Measure, Scaling } from "../../sensors/meaning.ts";
import type { Summary } from "../../stats/summary.ts";
import type { Annotation } from "./outcome.ts";
import type { Dataset } from "./params.ts";

export interface BandOptions {
  /** Counted from 0. */
  readonly index?: number;
  /** Assumed, with a warning, for integers that neither the file nor a recognised product explains. */
  readonly productScaling?: Scaling;
  /** Flags or classes, which are never scaled. */
  readonly codes?: boolean;
  /** May lie on another grid of the same CRS. */
  readonly aligned?: boolean;
  /** Where the original tool departs from using stored values as they are. */
  readonly earthbench?: {
    readonly validity?: Validity;
    readonly scaling?: Scaling;
    readonly resample?: ResampleMethod;
  };
}

/** Its unit is by default the quantity's. */
export interface OutputBand extends Measure {
  readonly description?: string;
}

export interface WriteOptions {
  /** One for each result of the job; by default a single band of unknown meaning. */
  readonly bands?: readonly OutputBand[];
  /** By default float32. Integer outputs are compressed. */
  readonly type?: OutputType;
  /** For an integer output; a float one always uses NaN. */
  readonly nodata?: number;
  /** The nodata tag under `earthbench`, which changes no pixel. By default that of the first input. */
  readonly earthbenchTag?: number | null;
  /** The bands are red, green, blue and perhaps alpha. */
  readonly colour?: boolean;
  /** The date that the output records; by default the one that the inputs share. */
  readonly date?: string;
  /** The caller asked for pixels to be left out, so it is no surprise if most are. */
  readonly masks?: boolean;
}

export interface Written {
  readonly path: string;
  /** The state that the call left the file in. */
  readonly stamp: string | undefined;
  readonly bands: readonly OutputBand[];
  readonly summaries: readonly Summary[];
}

/** A band that a call read, and what its valid stored values turned out to be. */
export interface Observation {
  /** It has a parameter if it came through one, rather than being found by the tool. */
  readonly dataset: Raster & Partial<Pick<Dataset, "param" | "rules">>;
  readonly band: number;
  readonly meaning: Meaning;
  readonly unitGroup?: string;
  readonly stored: Summary;
}

/** What one run of a tool read and wrote. */
export interface Trace {
  readonly observations: Map<string, Observation>;
  readonly written: Written[];
  /** The pixels behind the value, where they are not simply those read. */
  readonly used: Summary[];
}

/** What the results that an argument refers to say about it. */
export interface Origin extends Annotation {
  /** For a list of several references: each one, and how many items it gave. */
  readonly references?: readonly { readonly name: string; readonly length: number }[];
}

/** What a tool works with. It applies the profile's policy, so that tools hold only the science. */
export interface ToolContext extends Reader {
  readonly profile: Profile;
  readonly trace: Trace;
  /** Picks between the standard definition and the original's. */
  choose<T>(alternatives: Readonly<Record<Profile, T>>): T;
  /** For calls on which the original crashes: `earthbench` then gives the standard result. */
  asStandard(): ToolContext;
  originOf(param: string): Origin;
  /** Whether the caller gave an argument, rather than leaving it to its default. */
  wasGiven(param: string): boolean;
  /** The length of an argument that was given as a list. */
  listLength(param: string): number | undefined;
  /** An earlier result, for a tool whose own language can name one. */
  lookUp(reference: string): (Annotation & { readonly value: Json }) | undefined;
  /** A band as a formula's input: masked by its nodata, and scaled. */
  band(dataset: Dataset, options?: BandOptions): BandInput;
  /** A band as a field, calibrated as its scene allows and, if asked, without cloud. */
  field(dataset: Dataset, options?: { readonly index?: number; readonly masked?: boolean }): Promise<Field>;
  /** Writes the job's results as a GeoTIFF that records what it holds, or as the picture that `path` names, and returns its path. */
  write(path: string, job: Job, options?: WriteOptions): Promise<string>;
  /** Records a file that the tool wrote by other means, and returns its path. */
  wrote(path: string): string;
  /** A path in `folder` for a further output, which replaces no file. */
  freshPath(folder: string, name: string, extension?: string): string;
  /** Reports the pixels that a value rests on, for a tool that selects some or combines bands. */
  used(pixels: Summary): Summary;
  /** Counts work done outside the engine towards the call's progress. */
  work(scheduled: number, done: number): void;
}

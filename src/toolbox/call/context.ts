import { present } from "../../core/errors.ts";
import { stampOf } from "../../core/files.ts";
import type { Findings } from "../../core/findings.ts";
import { brief } from "../../core/text.ts";
import type { Workspace } from "../../core/workspace.ts";
import { Computation, type ComputationSetting, type OutputSpec } from "../../engine/computation.ts";
import { type Input, type ResampleMethod, requireBand, storedInput } from "../../engine/input.ts";
import type { Job } from "../../engine/job.ts";
import type { OutputType } from "../../engine/machine.ts";
import { POLICIES, type Profile, type Validity } from "../../engine/policy.ts";
import { pictureFormatOf, writePicture } from "../../raster/write-picture.ts";
import type { BandSpec } from "../../raster/write-types.ts";
import {
  fillsOf,
  type Meaning,
  meaningOf,
  RECORDED,
  RECORDED_FORMAT_VERSION,
  type Scaling,
} from "../../sensors/meaning.ts";
import type { BandName } from "../../sensors/products.ts";
import { QUANTITIES, type Quantity } from "../../sensors/quantities.ts";
import { meanOf, type Summary } from "../../stats/summary.ts";
import { checkPlausible, checkQuantity, checkRejection, type Observation } from "../checks/values.ts";
import type { Annotation } from "../declare/outcome.ts";
import type { Dataset } from "../declare/params.ts";
import type { Argument } from "./arguments.ts";
import type { Scene } from "./invocations.ts";
import type { Outputs } from "./outputs.ts";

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

/** A band as a formula's input, with what its values mean. */
export interface BandInput extends Input {
  readonly raster: Dataset;
  readonly meaning: Meaning;
}

export interface OutputBand {
  readonly quantity?: Quantity;
  /** By default the quantity's. */
  readonly unit?: string;
  readonly bandName?: BandName;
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
}

export interface Written {
  readonly path: string;
  /** The state that the call left the file in. */
  readonly stamp: string | undefined;
  readonly bands: readonly OutputBand[];
  readonly summaries: readonly Summary[];
}

/** What one run of a tool read and wrote. */
export interface Trace {
  readonly observations: Map<string, Observation>;
  readonly written: Written[];
  /** The pixels behind the value, where they are not simply those read. */
  readonly used: Summary[];
}

export interface ContextSetting extends Omit<ComputationSetting, "onObserved"> {
  readonly toolName: string;
  readonly args: readonly Argument[];
  readonly scene: Scene;
  readonly findings: Findings;
  readonly workspace: Workspace;
  readonly outputs: Outputs;
}

const AS_STORED: Meaning = { scale: 1, offset: 0, scaledBy: "none" };

function describeScaling({ scale, offset }: Scaling): string {
  return `stored × ${brief(scale)}${offset ? ` ${offset < 0 ? "−" : "+"} ${brief(Math.abs(offset))}` : ""}`;
}

/** What a tool works with. It applies the profile's policy, so that tools hold only the science. */
export class ToolContext {
  /** Runs reductions and kernels. Writing goes through `write`. */
  readonly engine: Computation;
  readonly findings: Findings;
  readonly workspace: Workspace;
  readonly signal?: AbortSignal;

  constructor(
    private readonly setting: ContextSetting,
    readonly trace: Trace = { observations: new Map(), written: [], used: [] },
  ) {
    ({ findings: this.findings, workspace: this.workspace, signal: this.signal } = setting);
    const onObserved = (input: Input, stored: Summary): void => {
      const { raster: dataset, meaning, reading } = input as BandInput;
      trace.observations.set(`${dataset.param}|${dataset.path}|${reading.band}`, { dataset, meaning, stored });
    };
    this.engine = new Computation({ ...setting, onObserved });
  }

  /** Names further outputs. */
  get outputs(): Outputs {
    return this.setting.outputs;
  }

  get profile(): Profile {
    return this.setting.policy.profile;
  }

  /** Counts work done outside the engine towards the call's progress. */
  work(scheduled: number, done: number): void {
    this.setting.onWork?.(scheduled, done);
  }

  /** Picks between the standard definition and the original's. */
  choose<T>(alternatives: Readonly<Record<Profile, T>>): T {
    return alternatives[this.profile];
  }

  /** For calls on which the original crashes: `earthbench` then gives the standard result. */
  asStandard(): ToolContext {
    return new ToolContext({ ...this.setting, policy: POLICIES.standard }, this.trace);
  }

  /** The unit and labels of the results that an argument referred to. */
  originOf(param: string): Annotation {
    return this.setting.args.find(({ name }) => name === param)?.origin ?? {};
  }

  /** Whether the caller gave an argument, rather than leaving it to its default. */
  wasGiven(param: string): boolean {
    return this.setting.args.some(({ name, given }) => name === param && given);
  }

  /** The length of an argument that was given as a list. */
  listLength(param: string): number | undefined {
    const { listed, value } = this.setting.args.find(({ name }) => name === param) ?? {};
    return listed && Array.isArray(value) ? value.length : undefined;
  }

  band(dataset: Dataset, { index = 0, productScaling, codes, aligned, earthbench }: BandOptions = {}): BandInput {
    const { policy } = this.setting;
    requireBand(dataset, index);
    if (!policy.calibrated) {
      const { scale, offset } = earthbench?.scaling ?? AS_STORED;
      const input = storedInput(dataset, index, earthbench?.validity ?? policy.validity);
      return { ...input, raster: dataset, scale, offset, resample: earthbench?.resample, meaning: AS_STORED };
    }
    let meaning = meaningOf(dataset, index);
    checkQuantity(dataset, meaning, this.findings);
    if (codes) meaning = { ...AS_STORED, quantity: meaning.quantity ?? "flags" };
    else if (meaning.scaledBy === "unknown" && productScaling) {
      meaning = { ...meaning, ...productScaling, scaledBy: "product" };
      const text = `integers of an unknown product with no declared scale; assumed ${describeScaling(productScaling)}.`;
      this.findings.warn(text, { file: dataset.path, caution: "assumed_scaling" });
    } else if (meaning.product) {
      const reading = meaning.scaledBy === "none" ? "used as stored" : `read as ${describeScaling(meaning)}`;
      const unit = meaning.unit && meaning.unit !== "1" ? `, in ${meaning.unit}` : "";
      this.findings.note(`recognised as ${meaning.product} and ${reading}${unit}.`, dataset.path);
    }
    const input = storedInput(dataset, index, policy.validity, fillsOf(meaning));
    return {
      ...input,
      raster: dataset,
      scale: meaning.scale,
      offset: meaning.offset,
      resample: aligned ? "align" : undefined,
      meaning,
    };
  }

  /** Writes the job's results as a GeoTIFF that records what it holds, or as the picture that `path` names, and returns its path. */
  async write(
    path: string,
    job: Job,
    { bands = [{}], type = "float32", nodata, earthbenchTag, colour, date }: WriteOptions = {},
  ): Promise<string> {
    const { policy, scene, toolName } = this.setting;
    const floating = type.startsWith("float");
    const first = Object.values(("layers" in job ? present(job.layers[0]) : job).inputs)[0];
    const tag = earthbenchTag === undefined ? (first?.raster.bands[0]?.nodata ?? null) : earthbenchTag;
    // Without calibration, nothing is known about what the numbers mean.
    const known = bands.map((band) =>
      policy.calibrated
        ? { ...band, unit: band.unit ?? (band.quantity && QUANTITIES[band.quantity].unit) }
        : { description: band.description },
    );
    const summaries = await this.store(job, path, {
      type,
      colour,
      compressed: !floating,
      nodata: policy.calibrated ? (floating ? Number.NaN : (nodata ?? null)) : tag,
      bands: known.map(toBandSpec),
      metadata: {
        [RECORDED.format]: RECORDED_FORMAT_VERSION,
        [RECORDED.tool]: toolName,
        [RECORDED.date]: date ?? scene.label?.date,
      },
    });
    if (policy.calibrated) {
      checkRejection(path, present(summaries[0]), [...this.trace.observations.values()], this.findings);
      for (const [index, { quantity, unit }] of bands.entries()) {
        if (unit !== "°C") checkPlausible(path, quantity, meanOf(present(summaries[index])), this.findings);
      }
    }
    return this.wrote(path, known, summaries);
  }

  /** A name such as `mask.png` gets that format where it can hold the values, and a GeoTIFF otherwise. */
  private async store(job: Job, path: string, spec: OutputSpec): Promise<Summary[]> {
    const format = pictureFormatOf(path);
    if (!format) return this.engine.write(job, path, spec);
    const fits = spec.type === "uint8" && (spec.colour || (format === "png" && spec.bands.length === 1));
    if (!fits) {
      const text = `is a GeoTIFF despite its name, since ${format.toUpperCase()} cannot hold these values. End the name in .tif.`;
      this.findings.warn(text, { file: path });
      return this.engine.write(job, path, spec);
    }
    const { result, georeferenced } = await writePicture(path, format, (tiff) => this.engine.write(job, tiff, spec));
    if (georeferenced) this.findings.warn("is not georeferenced. To keep that, end the name in .tif.", { file: path });
    return result;
  }

  /** Reports the pixels that a value rests on, for a tool that selects some or combines bands. */
  used(pixels: Summary): Summary {
    this.trace.used.push(pixels);
    return pixels;
  }

  /** Records a file that the tool wrote by other means, and returns its path. */
  wrote(path: string, bands: readonly OutputBand[] = [], summaries: readonly Summary[] = []): string {
    this.workspace.noteWritten(path);
    this.trace.written.push({ path, stamp: stampOf(path), bands, summaries });
    return path;
  }
}

function toBandSpec({ quantity, unit, bandName, description }: OutputBand): BandSpec {
  return {
    unit,
    description: description ?? (quantity && QUANTITIES[quantity].label),
    metadata: { [RECORDED.quantity]: quantity, [RECORDED.bandName]: bandName },
  };
}

import { present } from "../../core/errors.ts";
import { GEOTIFF_EXTENSIONS, isNetcdfName, requireExtension } from "../../core/extensions.ts";
import { stampOf } from "../../core/files.ts";
import type { Findings } from "../../core/findings.ts";
import { brief } from "../../core/text.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { BandInput, Field } from "../../data/fields/field.ts";
import { bandInput, storedField } from "../../data/fields/field.ts";
import { fileField, locateBand } from "../../data/file-cube.ts";
import type { Reader } from "../../data/reader.ts";
import type { SceneIndex } from "../../data/scenes/scene-index.ts";
import { Computation, type ComputationSetting, type OutputSpec } from "../../engine/computation.ts";
import { type Input, requireBand, storedInput } from "../../engine/input.ts";
import type { Job } from "../../engine/job.ts";
import { firstInput } from "../../engine/job.ts";
import { POLICIES, type Profile } from "../../engine/policy.ts";
import { LOSES_PLACE, pictureFormatOf, writePicture } from "../../raster/write-picture.ts";
import type { BandSpec } from "../../raster/write-types.ts";
import { legendText } from "../../sensors/classes.ts";
import { type Meaning, meaningOf, RECORDED, RECORDED_FORMAT_VERSION, type Scaling } from "../../sensors/meaning.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import { meanOf, type Summary } from "../../stats/summary.ts";
import { checkPlausible, checkQuantity, checkRejection } from "../checks/values.ts";
import type {
  BandOptions,
  Observation,
  Origin,
  OutputBand,
  ToolContext,
  Trace,
  WriteOptions,
} from "../declare/context.ts";
import type { Dataset } from "../declare/params.ts";
import type { Argument } from "./arguments.ts";
import type { Invocation } from "./invocations.ts";
import type { Outputs } from "./outputs.ts";
import type { Results } from "./references.ts";

export interface ContextSetting extends Omit<ComputationSetting, "onObserved">, Omit<Reader, "engine"> {
  readonly toolName: string;
  readonly args: readonly Argument[];
  readonly invocation: Invocation;
  readonly results: Results;
  /** Takes the place of the engine's own. */
  readonly computation?: typeof Computation;
  readonly outputs: Outputs;
}

const AS_STORED: Meaning = { scale: 1, offset: 0, scaledBy: "none" };

function describeScaling({ scale, offset }: Scaling): string {
  return `stored × ${brief(scale)}${offset ? ` ${offset < 0 ? "−" : "+"} ${brief(Math.abs(offset))}` : ""}`;
}

/** The context of one invocation. */
export class InvocationContext implements ToolContext {
  readonly engine: Computation;
  readonly findings: Findings;
  readonly workspace: Workspace;
  readonly scenes: SceneIndex;
  readonly sources: Set<string>;
  readonly signal?: AbortSignal;

  constructor(
    private readonly setting: ContextSetting,
    readonly trace: Trace = { observations: new Map(), written: [], used: [] },
  ) {
    ({
      findings: this.findings,
      workspace: this.workspace,
      scenes: this.scenes,
      sources: this.sources,
      signal: this.signal,
    } = setting);
    const onObserved = (input: Input, stored: Summary): void => {
      const { meaning, unitGroup, reading } = input as Partial<BandInput> & Input;
      const dataset: Observation["dataset"] = input.raster;
      if (meaning)
        trace.observations.set(`${dataset.param}|${dataset.path}|${reading.band}`, {
          dataset,
          band: reading.band,
          meaning,
          unitGroup,
          stored,
        });
    };
    this.engine = new (setting.computation ?? Computation)({ ...setting, onObserved });
  }

  freshPath(folder: string, name: string, extension?: string): string {
    return this.setting.outputs.name(`${folder}/`, { suffix: name, extension }, [], false);
  }

  lookUp(reference: string): ReturnType<ToolContext["lookUp"]> {
    return this.setting.results.lookUp(reference);
  }

  get profile(): Profile {
    return this.setting.policy.profile;
  }

  work(scheduled: number, done: number): void {
    this.setting.onWork?.(scheduled, done);
  }

  choose<T>(alternatives: Readonly<Record<Profile, T>>): T {
    return alternatives[this.profile];
  }

  asStandard(): ToolContext {
    return new InvocationContext({ ...this.setting, policy: POLICIES.standard }, this.trace);
  }

  originOf(param: string): Origin {
    return this.setting.args.find(({ name }) => name === param)?.origin ?? {};
  }

  wasGiven(param: string): boolean {
    return this.setting.args.some(({ name, given }) => name === param && given);
  }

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
    return { ...bandInput(dataset, index, meaning), resample: aligned ? "align" : undefined };
  }

  async field(dataset: Dataset, { index = 0, masked = false } = {}): Promise<Field> {
    if (!this.setting.policy.calibrated) return storedField(this.band(dataset, { index }));
    const { band, scene } = await locateBand({ raster: dataset, index }, this);
    return fileField(band, scene, { masked, requiresMask: true }, this);
  }

  async write(
    path: string,
    job: Job,
    { bands = [{}], type = "float32", nodata, earthbenchTag, colour, date, masks }: WriteOptions = {},
  ): Promise<string> {
    const { policy, invocation, toolName } = this.setting;
    const floating = type.startsWith("float");
    const first = firstInput(job);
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
        [RECORDED.date]: date ?? invocation.label?.date,
      },
    });
    if (policy.calibrated) {
      if (!masks) checkRejection(path, present(summaries[0]), [...this.trace.observations.values()], this.findings);
      for (const [index, { quantity, unit }] of bands.entries()) {
        if (!unit || !quantity || unit === QUANTITIES[quantity].unit)
          checkPlausible(path, quantity, meanOf(present(summaries[index])), this.findings);
      }
    }
    return this.wrote(path, known, summaries);
  }

  /** A name such as `mask.png` gets that format where it can hold the values, and a GeoTIFF otherwise. */
  private async store(job: Job, path: string, spec: OutputSpec): Promise<Summary[]> {
    const format = pictureFormatOf(path);
    // The paper's tools write a GeoTIFF under any name.
    if (!format && this.setting.policy.calibrated) {
      if (isNetcdfName(path)) return this.storeNetcdf(job, path, spec);
      requireExtension(path, GEOTIFF_EXTENSIONS, ".tif or .nc");
    }
    if (!format) return this.engine.write(job, path, spec);
    const fits = spec.type === "uint8" && (spec.colour || (format === "png" && spec.bands.length === 1));
    if (!fits) {
      const text = `is a GeoTIFF despite its name, since ${format.toUpperCase()} cannot hold these values. End the name in .tif.`;
      this.findings.warn(text, { file: path });
      return this.engine.write(job, path, spec);
    }
    const { result, georeferenced } = await writePicture(path, format, (tiff) => this.engine.write(job, tiff, spec));
    if (georeferenced) this.findings.warn(LOSES_PLACE, { file: path });
    return result;
  }

  private async storeNetcdf(job: Job, path: string, spec: OutputSpec): Promise<Summary[]> {
    const { writeAsNetcdf } = await import("./netcdf-output.ts");
    return writeAsNetcdf(path, spec, (tiff) => this.engine.write(job, tiff, spec), this.signal);
  }

  used(pixels: Summary): Summary {
    this.trace.used.push(pixels);
    return pixels;
  }

  wrote(path: string, bands: readonly OutputBand[] = [], summaries: readonly Summary[] = []): string {
    this.workspace.noteWritten(path);
    this.trace.written.push({ path, stamp: stampOf(path), bands, summaries });
    return path;
  }
}

export function toBandSpec({ quantity, unit, bandName, description, ...rest }: OutputBand): BandSpec {
  return {
    unit,
    description: description ?? (quantity && QUANTITIES[quantity].label),
    metadata: { [RECORDED.quantity]: quantity, [RECORDED.bandName]: bandName, [RECORDED.classes]: legendText(rest) },
  };
}

import { entryOf, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Bounds, Grid } from "../../core/grid.ts";
import { type Formula, parseFormula } from "../../engine/formula/parse.ts";
import { type Input, storedInput } from "../../engine/input.ts";
import type { InnerKernel } from "../../engine/job.ts";
import type { Warp } from "../../engine/warp.ts";
import type { Raster } from "../../raster/types.ts";
import { fillsOf, type Meaning, type Measure, meaningOf } from "../../sensors/meaning.ts";
import type { Conversion } from "../../sensors/units.ts";

/** A band as a formula's input, with what its values mean. */
export interface BandInput extends Input {
  readonly meaning: Meaning;
  /** Bands of one group are expected to be in one unit. */
  readonly unitGroup?: string;
}

/** A kernel over other fields, each of which it reads as one plane. */
export interface KernelRun extends Omit<InnerKernel, "layers"> {
  readonly inputs: readonly Field[];
  /** How many of the inputs make one of the kernel's layers. By default it takes planes in order, however they come. */
  readonly perLayer?: number;
}

export type Node =
  | { readonly kind: "stored"; readonly input: BandInput }
  | { readonly kind: "formula"; readonly formula: Formula; readonly inputs: Readonly<Record<string, Field | number>> }
  | {
      readonly kind: "warped";
      readonly field: Field;
      readonly warp: Warp;
      readonly extent: Bounds;
      /** Nobody chose the method: the field had to meet another's pixels. */
      readonly isUnasked?: boolean;
    }
  | { readonly kind: "kernel"; readonly run: KernelRun; readonly plane: number };

/** One band's worth of values that knows its grid and meaning. It only says how to get them: nothing is read yet. */
export interface Field {
  readonly grid: Grid;
  readonly meaning: Meaning;
  readonly node: Node;
  /** The rasters behind it, the chief one first. */
  readonly files: readonly string[];
}

export function computed(measure: Measure): Meaning {
  const { quantity, unit, bandName, classes, classColours } = measure;
  return { quantity, unit, bandName, classes, classColours, scale: 1, offset: 0, scaledBy: "none" };
}

export function bandInput(raster: Raster, band: number, meaning = meaningOf(raster, band)): BandInput {
  return {
    ...storedInput(raster, band, "all", fillsOf(meaning)),
    scale: meaning.scale,
    offset: meaning.offset,
    meaning,
  };
}

export function storedField(input: BandInput): Field {
  return {
    grid: input.raster.grid,
    meaning: input.meaning,
    node: { kind: "stored", input },
    files: [input.raster.path],
  };
}

/** A band's valid values, scaled as its file or its product says. */
export function bandField(raster: Raster, band: number): Field {
  return storedField(bandInput(raster, band));
}

const parsed = new Map<string, Formula>();

/** The fields among the inputs must be on one grid; `combine` takes any. A formula in text is the code's own. */
export function formulaField(
  formula: string | Formula,
  inputs: Readonly<Record<string, Field | number>>,
  measure: Measure = {},
): Field {
  const fields = Object.values(inputs).filter((input) => typeof input !== "number");
  return {
    grid: present(fields[0]).grid,
    meaning: computed(measure),
    node: {
      kind: "formula",
      formula: typeof formula === "string" ? entryOf(parsed, formula, () => parseFormula(formula)) : formula,
      inputs,
    },
    files: unique(fields.flatMap(({ files }) => files)),
  };
}

/** A field for each of the planes that the kernel gives. Its inputs are on `grid`. */
export function kernelFields(grid: Grid, run: KernelRun, measures: readonly Measure[]): Field[] {
  const files = unique(run.inputs.flatMap((field) => field.files));
  return measures.map((measure, plane) => ({
    grid,
    meaning: computed(measure),
    node: { kind: "kernel", run, plane },
    files,
  }));
}

export function kernelField(grid: Grid, run: KernelRun, measure: Measure = {}): Field {
  return present(kernelFields(grid, run, [measure])[0]);
}

/** A field in another unit. */
export function converted(x: Field, { factor, offset, unit }: Conversion, measure: Measure = x.meaning): Field {
  if (factor === 1 && offset === 0) return x;
  return formulaField("x * factor + offset", { x, factor, offset }, { ...measure, unit });
}

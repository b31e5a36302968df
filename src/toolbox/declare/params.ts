import * as z from "zod";
import { lazy } from "../../core/collections.ts";
import type { JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Raster } from "../../raster/types.ts";
import type { IsoDate } from "../../sensors/dates.ts";
import type { BandName } from "../../sensors/products.ts";
import type { Quantity } from "../../sensors/quantities.ts";
import type { Label } from "./outcome.ts";

/** An opened input, as a tool receives it. */
export interface Dataset extends Raster {
  readonly date?: IsoDate;
  /** The parameter that it came through. */
  readonly param: string;
  readonly rules: RasterRules;
}

/** An opened file, or a query that gives a raster. */
export type Source = Dataset | string;

export interface RasterRules {
  /** A name that is no file may be a query or a variable, which the tool receives as text. */
  readonly orQuery?: boolean;
  /** It may be a vector file, of which the tool receives the path. */
  readonly orVector?: boolean;
  /** A band known to hold another quantity is an error. */
  readonly expects?: readonly Quantity[];
  /** A band known by another name draws a warning. */
  readonly bandNames?: readonly BandName[];
  /** Inputs of one group must be in one unit. By default the group is the expected quantity, or else the parameter. */
  readonly unitGroup?: string;
  /** The files are never combined, so their units may differ. */
  readonly apart?: boolean;
  /** Its file is the one nearest in time to that of this parameter, as a night is to a day. */
  readonly nearestTo?: string;
  /** Under `earthbench`, a missing or unreadable file is left out. */
  readonly skipsUnreadable?: boolean;
}

export interface OutputRules {
  /** Ends the default name, which starts with what the inputs' names share. */
  readonly suffix: string;
  /** Starts the default name with the whole name of the first input instead. */
  readonly keepsName?: boolean;
  readonly extension?: string;
}

/**
 * How a parameter's values relate to runs of the tool:
 * - `one`: one value a run; a list or a pattern runs the tool once for each and gives a list.
 * - `each`: the same, but declared as a list, so the result is always a list.
 * - `all`: the tool gets the whole list.
 * - `paired`: the tool gets the whole list, matched up with its other paired lists.
 * - `named`: the tool gets an object with one file under each key. A set under a key runs it once for each.
 */
export type Arity = "one" | "each" | "all" | "paired" | "named";

export type Role =
  | ({ readonly kind: "raster" } & RasterRules)
  | ({ readonly kind: "output" } & OutputRules)
  /** Files of any kind, which the tool opens itself. */
  | { readonly kind: "file" }
  | { readonly kind: "folder"; readonly orFile?: boolean };

/** `Value` is what the tool's `run` receives. */
export interface Param<Value = unknown> {
  readonly description: string;
  /** Built on first use: a call needs only its own tool's schemas. */
  readonly schema: () => z.ZodType;
  /** For a parameter that another program declared in JSON Schema: models get that, not one made from `schema`. */
  readonly jsonSchema?: object;
  readonly required: boolean;
  readonly default?: unknown;
  readonly aliases?: readonly string[];
  readonly role?: Role;
  readonly arity?: Arity;
  /** It is in a language that reads references itself. */
  readonly verbatim?: boolean;
  /** Pixels are compared with it, so it is in their unit. */
  readonly isThreshold?: boolean;
  /** `earthbench` accepts it and uses the default. */
  readonly standardOnly?: boolean;
  /** What any unknown choice means under `earthbench`. */
  readonly earthbenchFallback?: unknown;
  /** Turns the rows of a table, or of a CSV file, into its value. Undefined where they lack the columns. */
  readonly fromRows?: (rows: readonly Record<string, unknown>[]) => unknown;
  /** Joins the tables of a call that was mapped over files into one. */
  readonly fromTables?: (tables: readonly JsonObject[][], labels?: readonly Label[]) => JsonObject[];
  readonly valueType?: Value;
}

export type Params = Readonly<Record<string, Param>>;
export type Arguments<P extends Params> = { readonly [K in keyof P]: P[K] extends Param<infer Value> ? Value : never };

interface Options<Value> extends Pick<Param, "aliases" | "standardOnly"> {
  readonly default?: Value;
}

interface NumberOptions extends Options<number> {
  readonly min?: number;
  readonly max?: number;
  /** A list runs the tool once for each number. */
  readonly broadcasts?: boolean;
}

/** Any JSON shape, described with zod. */
export function shaped<Value>(
  description: string,
  build: () => z.ZodType<Value>,
  options: Options<NoInfer<Value>> = {},
): Param<Value> {
  return { description, schema: lazy(build), required: !("default" in options), ...options };
}

/** May be left out or null, and then has no value. */
export function optional<Value>(param: Param<Value>): Param<Value | undefined> {
  return { ...param, required: false };
}

function numeric(
  description: string,
  base: () => z.ZodNumber,
  { min, max, broadcasts, ...options }: NumberOptions,
): Param<number> {
  const bounded = (): z.ZodNumber => {
    const above = min === undefined ? base() : base().min(min);
    return max === undefined ? above : above.max(max);
  };
  return { ...shaped(description, bounded, options), arity: broadcasts ? "one" : undefined };
}

export function number(description: string, options: NumberOptions = {}): Param<number> {
  return numeric(description, z.number, options);
}

export function pixelThreshold(description: string, options: NumberOptions = {}): Param<number> {
  return { ...number(description, options), isThreshold: true };
}

export function integer(description: string, options: NumberOptions = {}): Param<number> {
  return numeric(description, z.int, options);
}

export function boolean(description: string, options: Options<boolean> = {}): Param<boolean> {
  return shaped(description, () => z.boolean(), options);
}

export function text(description: string, options: Options<string> = {}): Param<string> {
  return shaped(description, () => z.string(), options);
}

/** One of some words, in any case. */
export function choice<const Word extends string>(
  description: string,
  words: readonly Word[],
  options: Options<NoInfer<Word>> & { readonly earthbenchFallback?: NoInfer<Word> } = {},
): Param<Word> {
  return shaped(description, () => z.enum(words) as z.ZodType<Word>, options);
}

/** A list of numbers in which null is a missing value. */
export function series(description: string, options: Options<(number | null)[]> = {}): Param<(number | null)[]> {
  return shaped(description, () => z.array(z.number().nullable()).max(LIMITS.listLength), options);
}

type PathOptions = Pick<Param, "aliases">;

const onePath = lazy(() => z.string().min(1));
const manyPaths = lazy(() => z.array(onePath()).max(LIMITS.listLength));
const namedPaths = lazy(() => z.record(z.string(), z.union([onePath(), manyPaths()])));

function paths<Value>(description: string, arity: Arity, role: Role, aliases: Param["aliases"]): Param<Value> {
  const schema = arity === "one" ? onePath : arity === "named" ? namedPaths : manyPaths;
  return { description, schema, required: role.kind !== "output", arity, role, aliases };
}

function rasters<Value>(arity: Arity): (description: string, options?: RasterRules & PathOptions) => Param<Value> {
  return (description, { aliases, ...rules } = {}) => paths(description, arity, { kind: "raster", ...rules }, aliases);
}

export const raster = rasters<Dataset>("one");
export const eachRaster = rasters<Dataset>("each");
export const allRasters = rasters<Dataset[]>("all");
export const pairedRasters = rasters<Dataset[]>("paired");
export const namedRasters = rasters<Record<string, Dataset>>("named");

export function source(description: string, options: RasterRules & PathOptions = {}): Param<Source> {
  return rasters<Source>("one")(description, { ...options, orQuery: true });
}

export function allSources(description: string, options: RasterRules & PathOptions = {}): Param<Source[]> {
  return rasters<Source[]>("all")(description, { ...options, orQuery: true });
}

/** The tool receives an absolute path that it may write. */
export function output(description: string, { aliases, ...rules }: OutputRules & PathOptions): Param<string> {
  return paths(description, "one", { kind: "output", ...rules }, aliases);
}

export function eachOutput(description: string, { aliases, ...rules }: OutputRules & PathOptions): Param<string> {
  return paths(description, "each", { kind: "output", ...rules }, aliases);
}

/** The tool receives the absolute paths of existing files. */
export function allFiles(description: string, { aliases }: PathOptions = {}): Param<string[]> {
  return paths(description, "all", { kind: "file" }, aliases);
}

export function file(description: string, { aliases }: PathOptions = {}): Param<string> {
  return paths(description, "one", { kind: "file" }, aliases);
}

export function folder(description: string, { aliases }: PathOptions = {}): Param<string> {
  return paths(description, "one", { kind: "folder" }, aliases);
}

export function folderOrFile(description: string, { aliases }: PathOptions = {}): Param<string> {
  return paths(description, "one", { kind: "folder", orFile: true }, aliases);
}

import type { ToolContext } from "./context.ts";
import type { Annotation, QueryFacts } from "./outcome.ts";
import type { Arguments, Params } from "./params.ts";

/** A tool, declared once. Its model schema, CLI flags and reference page all come from this. */
export interface ToolDeclaration<P extends Params = Params> {
  readonly name: string;
  /** One line, for the catalogue. */
  readonly summary: string;
  /** Definition, units, conventions and limits. */
  readonly details?: string;
  /** Where the method is published. */
  readonly source?: string;
  readonly params: P;
  /** The unit of the value. `input` takes that of the rasters read, or of the results referred to. */
  readonly unit?: "input" | (string & {});
  /** The inputs of one run are meant to be of different dates. */
  readonly comparesDates?: boolean;
  /** It has no counterpart in the paper, and gives its standard result under any profile. */
  readonly standardOnly?: boolean;
  /** Its value is a mean or a share in which pixels count equally, whatever their ground area. */
  readonly averagesPixels?: boolean;
  /** Cloud in its inputs is no fault: it removes cloud itself, or only moves or shows pixels. */
  readonly acceptsCloud?: boolean;
  /** Accepted, but not listed. */
  readonly hidden?: boolean;
  /** Turns another calling form into the declared one. */
  rewrite?(args: Record<string, unknown>): Record<string, unknown>;
  /** One run: for a tool that broadcasts, one scene. It returns JSON data, or `annotated` data. */
  run(args: Arguments<P>, context: ToolContext): unknown;
}

export interface Tool extends ToolDeclaration {
  readonly kit: string;
}

export interface Kit {
  readonly name: string;
  readonly summary: string;
  readonly tools: readonly ToolDeclaration[];
}

export function defineTool<const P extends Params>(declaration: ToolDeclaration<P>): ToolDeclaration {
  return declaration;
}

export class Annotated<Value = unknown> {
  constructor(
    readonly value: Value,
    readonly annotation: Annotation & QueryFacts,
  ) {}
}

/** A value with a unit or labels that only the tool can know. */
export function annotated<const Value>(value: Value, annotation: Annotation & QueryFacts): Annotated<Value> {
  return new Annotated(value, annotation);
}

export function writesFiles(tool: ToolDeclaration): boolean {
  return Object.values(tool.params).some(({ role }) => role?.kind === "output");
}

export function describeTool({ summary, details, source }: ToolDeclaration): string {
  return [summary, details, source && `Source: ${source}`].filter(Boolean).join(" ");
}

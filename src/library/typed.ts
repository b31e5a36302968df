import type { Failed, Success } from "../toolbox/declare/outcome.ts";
import type { Tools } from "./tools.generated.ts";

export type ToolName = keyof Tools;
export type ToolArguments<Name extends ToolName> = Tools[Name]["args"];

/** How many runs an argument stands for. A pattern, a folder or a name that is not written out may be any number. */
type Count<Value> = Value extends readonly unknown[]
  ? "many"
  : Value extends number | undefined
    ? "one"
    : Value extends `${string}${"*" | "?" | "[" | "{" | "$"}${string}`
      ? "any"
      : Value extends `${string}.${string}`
        ? "one"
        : Value extends string
          ? "any"
          : Count<Value[keyof Value]> extends "one"
            ? "one"
            : "any";

type Mapped<Value, Counts> = [Counts] extends [never] ? Value : [Counts] extends ["many"] ? Value[] : Value | Value[];

/** A call's value: that of one run, or a list where the arguments stand for several. */
export type ToolValue<Name extends ToolName, Args = ToolArguments<Name>> = Mapped<
  Tools[Name]["value"],
  Exclude<Count<Args[keyof Args & Tools[Name]["maps"]]>, "one">
>;

export type TypedSuccess<Value> = Omit<Success, "value"> & { readonly value: Value };
export type TypedOutcome<Value> = TypedSuccess<Value> | Failed;

/** Makes a misspelt parameter an error, which inference alone would let through. */
export type Exactly<Args, Known> = Args & Record<Exclude<keyof Args, keyof Known>, never>;

import { badArgument } from "../../../core/errors.ts";
import { differenceOf } from "../../../sensors/quantities.ts";
import { checkPlausible } from "../../../toolbox/checks/values.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { number, type Param } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";

const ZERO_CELSIUS = 273.15;

const operand = (description: string): Param<number> => number(description, { broadcasts: true });

/** `x: [a, b]` stands for `a` and `b`. */
function splitPair(args: Record<string, unknown>): Record<string, unknown> {
  const { x, ...rest } = args;
  return Array.isArray(x) && x.length === 2 && !("a" in rest || "b" in rest) ? { ...rest, a: x[0], b: x[1] } : args;
}

function warnIfUnitsDiffer(context: ToolContext): void {
  const [a, b] = ["a", "b"].map((name) => context.originOf(name).unit);
  if (a && b && a !== b)
    context.findings.warn(`Mixed units: a is in ${a}, but b is in ${b}.`, { caution: "mixed_units" });
}

function checkTemperature(kelvin: number, unit: string, param: string, context: ToolContext): void {
  const { unit: found, quantity } = context.originOf(param);
  if (quantity === "temperature_difference") {
    const text = `${param} is a difference of temperatures, which is the same number in K and °C: do not convert it.`;
    context.findings.warn(text, { caution: "mixed_units" });
  } else if (context.profile === "standard") checkPlausible(undefined, "surface_temperature", kelvin, context.findings);
  if (found && found !== unit)
    context.findings.warn(`${param} is in ${found}, not ${unit}.`, { caution: "mixed_units" });
}

export const arithmeticTools = [
  defineTool({
    name: "difference",
    summary: "The absolute difference |a − b|; never negative.",
    params: { a: operand("One number."), b: operand("The other.") },
    rewrite: splitPair,
    run({ a, b }, context) {
      warnIfUnitsDiffer(context);
      const [first, second] = [context.originOf("a"), context.originOf("b")];
      const agree = !first.unit || !second.unit || first.unit === second.unit;
      return annotated(Math.abs(a - b), differenceOf(agree ? (first.unit ? first : second) : {}));
    },
  }),
  defineTool({
    name: "division",
    summary: "b divided by a: the first argument is the divisor.",
    params: { a: operand("The divisor."), b: operand("The number to divide.") },
    run({ a, b }, context) {
      if (a === 0 && context.profile === "standard")
        throw badArgument("a, the divisor, is 0.", "This tool computes b/a: check the order.");
      return b / a;
    },
  }),
  defineTool({
    name: "percentage_change",
    summary: "The change from a to b, in percent of |a|.",
    unit: "%",
    params: { a: operand("The old value."), b: operand("The new value.") },
    run({ a, b }, context) {
      if (a === 0)
        throw badArgument("a, the old value, is 0, so the change has no percentage.", "Use difference instead.");
      warnIfUnitsDiffer(context);
      return ((b - a) / context.choose({ standard: Math.abs(a), earthbench: a })) * 100;
    },
  }),
  defineTool({
    name: "multiply",
    summary: "a times b.",
    params: { a: operand("One factor."), b: operand("The other.") },
    run: ({ a, b }) => a * b,
  }),
  defineTool({
    name: "ceil_number",
    summary: "A number rounded up to a whole one.",
    unit: "input",
    params: { n: operand("The number.") },
    run: ({ n }) => Math.ceil(n),
  }),
  defineTool({
    name: "kelvin_to_celsius",
    summary: "A temperature in K as °C.",
    details: "Not for a difference of temperatures, which is the same in both.",
    unit: "°C",
    params: { kelvin: operand("The temperature, in K.") },
    run({ kelvin }, context) {
      checkTemperature(kelvin, "K", "kelvin", context);
      return kelvin - ZERO_CELSIUS;
    },
  }),
  defineTool({
    name: "celsius_to_kelvin",
    summary: "A temperature in °C as K.",
    details: "Not for a difference of temperatures, which is the same in both.",
    unit: "K",
    params: { celsius: operand("The temperature, in °C.") },
    run({ celsius }, context) {
      checkTemperature(celsius + ZERO_CELSIUS, "°C", "celsius", context);
      return celsius + ZERO_CELSIUS;
    },
  }),
];

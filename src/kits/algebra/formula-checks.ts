import { brief } from "../../core/text.ts";
import type { BandInput } from "../../data/fields/field.ts";
import type { Term } from "../../engine/formula/parse.ts";
import { checkThreshold } from "../../toolbox/checks/agreement.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";

/** Warns where a formula takes a band for its stored numbers. Call it after the bands have been read. */
export function checkFormula(term: Term, inputs: ReadonlyMap<string, BandInput>, context: ToolContext): void {
  if (term.kind !== "call") return;
  for (const arg of term.args) checkFormula(arg, inputs, context);
  const [name] = term.args.flatMap((arg) => (arg.kind === "name" ? arg.name : []));
  const [value] = term.args.flatMap((arg) => (arg.kind === "number" ? arg.value : []));
  const input = inputs.get(name ?? "");
  if (!input || value === undefined) return;
  const { scale } = input.meaning;
  const factor = term.name === "*" ? value : term.name === "/" ? 1 / value : Number.NaN;
  if (scale !== 1 && Math.abs(factor / scale - 1) < 1e-3) {
    const text = `${name} is already scaled by ${brief(scale)}, and the formula scales it again. Leave the scale and offset out.`;
    context.findings.warn(text, { caution: "mixed_units" });
  }
  if (!/^[<>]=?$/.test(term.name)) return;
  const read = [...context.trace.observations.values()].filter(({ meaning }) => meaning === input.meaning);
  checkThreshold(`The threshold for ${name}`, value, read, context.findings);
}

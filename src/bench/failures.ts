import type { ErrorCode } from "../core/errors.ts";

export const PERCEPTION_TOOLS = [
  "MSCN",
  "RemoteCLIP",
  "Strip_R_CNN",
  "SM3Det",
  "RemoteSAM",
  "InstructSAM",
  "SAM2",
  "ChangeOS",
];

export type Cause = "path" | "unknown_tool" | "arguments" | "perception" | "grids" | "empty_result" | "other";

const BY_CODE: Partial<Record<ErrorCode, Cause>> = {
  not_found: "path",
  forbidden_path: "path",
  unknown_tool: "unknown_tool",
  bad_argument: "arguments",
  bad_formula: "arguments",
  bad_reference: "arguments",
  missing_band: "arguments",
  unpaired_lists: "arguments",
  wrong_quantity: "arguments",
  no_model: "perception",
  grid_mismatch: "grids",
  no_data: "empty_result",
};

/** The original records only text. The first rule that fits decides. */
const BY_TEXT: readonly (readonly [RegExp, Cause])[] = [
  [/is not a valid tool/, "unknown_tool"],
  [/^Failed to call model/, "perception"],
  [/No such file|does not exist|not found|Failed to (open|read)|Cannot (open|read)|'NoneType' object has no/i, "path"],
  [/Invalid structured content|Output validation error/, "empty_result"],
  [/validation error|required property|out of range/, "arguments"],
  [/broadcast together|same (dimensions|shape|size)|did not match indexed|shape mismatch/i, "grids"],
];

export function causeOfCode(code: string): Cause {
  return Object.hasOwn(BY_CODE, code) ? (BY_CODE[code as ErrorCode] as Cause) : "other";
}

/** Undefined where the output is a result. */
export function causeOfText(output: unknown): Cause | undefined {
  if (typeof output !== "string" || !/^(Error|Failed to call model)/.test(output)) return undefined;
  return BY_TEXT.find(([pattern]) => pattern.test(output))?.[1] ?? "other";
}

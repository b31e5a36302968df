import { toJson } from "../core/json.ts";
import type { Param } from "../toolbox/declare/params.ts";
import { alternatives, exactSchema, typeName } from "../toolbox/declare/schema.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { Field, ToolForm } from "./api.ts";

function toField(name: string, param: Param): Field {
  const { description, required, role, arity } = param;
  const schema = exactSchema(param);
  const options = alternatives(schema).filter(({ type }) => type !== "null");
  const choices = options.map((option) => option.enum ?? (option.type === "boolean" ? [true, false] : undefined));
  const common = {
    name,
    description,
    required,
    type: typeName(schema),
    default: param.default === undefined ? undefined : toJson(param.default),
  };
  if (role && role.kind !== "output" && arity !== "named") return { ...common, control: "files" };
  if (choices.every(Boolean)) return { ...common, control: "choice", choices: choices.flat().map(toJson) };
  return { ...common, control: options.every(({ type }) => type === "string") ? "text" : "json" };
}

export function toForm({ name, kit, summary, details, params }: Tool): ToolForm {
  return { name, kit, summary, details, fields: Object.entries(params).map(([key, param]) => toField(key, param)) };
}

import { toJson } from "../core/json.ts";
import { BAND_NAMES } from "../sensors/products.ts";
import type { Param } from "../toolbox/declare/params.ts";
import { alternatives, exactSchema, type JsonSchema, typeName } from "../toolbox/declare/schema.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { Field, ToolForm } from "./api.ts";

/** What people look for, and the words in which the tools for it describe themselves. */
const KEYWORDS: readonly (readonly [wanted: string, tools: RegExp])[] = [
  [
    "flood water lake inundation",
    /\b(query|threshold_segmentation|class_areas|otsu|polygonize|spectral_index)\b|ndwi|speckle|flood/i,
  ],
  ["trees buildings cars ships planes animals crowns", /(count|detect|segment)_objects|locate_object/],
  ["district ward county region neighbourhood neighborhood parcel field", /\bzon(e|es|al)\b|zonal_|polygons/i],
  ["trees forest vegetation greenness crops", /ndvi|spectral_index|\b(evi|fvc)\b/i],
  ["heat hot warm thermal", /\blst|_lst|temperature/i],
  ["fire burn wildfire", /\b(nbr|frp)\b|_nbr|_frp|fire/i],
  ["drought dry", /tvdi|anomal|soil moisture/i],
  ["deforestation growth", /change|trend/i],
  ["land cover landcover classification", /classes|classify|cluster/i],
  ["crop cut subset", /clip_/],
  ["csv excel spreadsheet save", /_table/],
  ["plot graph figure", /^draw_/],
];

type Controlled = Pick<Field, "control" | "many" | "holds" | "takesQuery" | "takesExamples" | "choices" | "firstBand">;

function choicesIn(options: readonly JsonSchema[]): Field["choices"] {
  const lists = options.map((option) => option.enum ?? (option.type === "boolean" ? [true, false] : undefined));
  return lists.every(Boolean) ? lists.flat().map(toJson) : undefined;
}

function fileControl(name: string, { role, arity }: Param): Controlled {
  const isFile = role?.kind === "file";
  const takesExamples = isFile && /^(examples|training)_path$/.test(name);
  const isVector = takesExamples || /zones|points|vector|polygons/.test(name);
  const holds =
    role?.kind === "folder"
      ? "scene"
      : !isFile
        ? role && "orVector" in role
          ? "any"
          : "raster"
        : isVector
          ? "vector"
          : "any";
  const takesQuery = role && "orQuery" in role && role.orQuery;
  const kind = { holds, takesQuery, takesExamples } as const;
  return arity === "named" ? { control: "named", ...kind } : { control: "files", many: arity !== "one", ...kind };
}

function controlOf(name: string, param: Param, schema: JsonSchema): Controlled {
  if (param.role && param.role.kind !== "output") return fileControl(name, param);
  if (param.role) return { control: "text" };
  if (name === "expression" && param.verbatim) return { control: "query" };
  const type = typeName(schema);
  const options = alternatives(schema).filter((option) => option.type !== "null");
  const many = type.endsWith("[]");
  const choices = choicesIn(many ? options.flatMap(({ items = {} }) => alternatives(items)) : options);
  if (choices) return { control: "choice", choices, many };
  if (name === "band_numbers") return { control: "band_names", choices: [...BAND_NAMES] };
  if (name === "bands" && type === "string[]") return { control: "choice", choices: [...BAND_NAMES], many };
  if (/^bands?\d?$|^(condition_|target_)?band_index$/.test(name) && type.startsWith("integer"))
    return { control: "band", many, firstBand: (options[0]?.items ?? options[0])?.minimum === 1 ? 1 : 0 };
  if (/^(group_by|class_field)$/.test(name) || (name === "field" && !/table/.test(param.description)))
    return { control: "attribute" };
  if (/^(example_)?boxes$/.test(name) || (name === "bbox" && type.includes("[][]"))) return { control: "boxes" };
  if (name === "points" && type === "number[][]") return { control: "points" };
  if (/^(number|integer)$/.test(type)) return { control: "number" };
  if (/^\(?(number|integer|string|any|object)[\w|]*\)?\[\]$/.test(type)) return { control: "list" };
  if (type === "string[]|string") return { control: "list" };
  return { control: type === "string" ? "text" : type === "object" ? "pairs" : "json" };
}

function toField(name: string, param: Param): Field {
  const { description, required } = param;
  const schema = exactSchema(param);
  const initial = param.default === undefined ? undefined : toJson(param.default);
  return { name, description, required, type: typeName(schema), default: initial, ...controlOf(name, param, schema) };
}

export function toForm({ name, kit, summary, details, params }: Tool): ToolForm {
  const keywords = KEYWORDS.flatMap(([wanted, tools]) => (tools.test(`${name} ${summary}`) ? wanted : [])).join(" ");
  return {
    name,
    kit,
    summary,
    details,
    keywords,
    fields: Object.entries(params).map(([key, param]) => toField(key, param)),
  };
}

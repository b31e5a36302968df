// Writes the library's types of the tools: arguments from their schemas, and results from what their `run` returns.
// With --check it only fails if the file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { formatted, loadDeclarations } from "./declarations.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const TARGET = "src/library/tools.generated.ts";
const DEEPEST = 6;

const { BUILT_IN_KITS, alternatives, exactSchema } = await loadDeclarations();
const { options } = ts.convertCompilerOptionsFromJson(JSON.parse(readFileSync("tsconfig.json")).compilerOptions, ".");
const program = ts.createProgram(["src/kits/all.ts"], options);
const checker = program.getTypeChecker();

function union(types) {
  if (types.includes("Json") || (types.includes(listOf("Json")) && types.includes("boolean"))) return "Json";
  const implied = types.includes("Measured") ? "null" : undefined;
  return [...new Set(types)]
    .filter((type) => type !== implied)
    .sort()
    .join(" | ");
}
const listOf = (type) => `(${type})[]`;
const comment = (text) => `/** ${text.replaceAll("*/", "*\\/").replaceAll("\n", " ")} */\n`;
const member = (name, required, type) => `${JSON.stringify(name)}${required ? "" : "?"}: ${type};`;

function typeOfSchema(schema) {
  return union(
    alternatives(schema).map(({ type, enum: words, const: word, items, prefixItems, properties, ...rest }) => {
      if (words || word !== undefined) return union((words ?? [word]).map((each) => JSON.stringify(each)));
      if (prefixItems) return `readonly [${prefixItems.map(typeOfSchema)}]`;
      if (type === "array") return `readonly ${listOf(typeOfSchema(items ?? {}))}`;
      if (type !== "object") return type === "integer" ? "number" : (type ?? "unknown");
      if (Object.keys(properties ?? {}).length === 0)
        return `Record<string, ${typeOfSchema(Object(rest.additionalProperties))}>`;
      const members = Object.entries(properties).map(([key, own]) =>
        member(key, rest.required?.includes(key), typeOfSchema(own)),
      );
      return `{ ${members.join(" ")} }`;
    }),
  );
}

function typeOfParam(param) {
  const own = typeOfSchema(exactSchema(param));
  if (param.role)
    return param.arity === "named" ? "Record<string, Files>" : param.role.kind === "folder" ? "string" : "Files";
  if (own === "string" || own === "boolean") return own;
  return union([own, ...(param.arity === "one" ? [`readonly ${listOf(own)}`] : []), "Reference"]);
}

/** A returned type as it is after JSON, in which NaN becomes null. */
function typeOfValue(type, depth = 0) {
  const inner = (each) => typeOfValue(each, depth + 1);
  const { flags } = type;
  if (depth > DEEPEST || /^Json(Object)?$/.test(type.aliasSymbol?.name)) return "Json";
  if (flags & ts.TypeFlags.BooleanLike) return "boolean";
  if (type.isUnion()) return union(type.types.map((each) => typeOfValue(each, depth)));
  if (flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined)) return "null";
  if (flags & ts.TypeFlags.NumberLike) return "Measured";
  if (flags & ts.TypeFlags.StringLike) return "string";
  if (flags & ts.TypeFlags.Never) return "never";
  if (!(flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return "Json";
  if (type.symbol?.name === "Annotated") return typeOfValue(checker.getTypeArguments(type)[0], depth);
  if (checker.isTupleType(type) && !type.target.hasRestElement) return `[${checker.getTypeArguments(type).map(inner)}]`;
  const [indexed, named] = [type.getNumberIndexType(), type.getStringIndexType()];
  if (indexed && type.getProperty("length")) return listOf(inner(indexed));
  if (named) return `{ [name: string]: ${inner(named)} }`;
  const members = type.getProperties().flatMap((property) => {
    const own = checker.getTypeOfSymbol(property);
    const given = (own.isUnion() ? own.types : [own]).filter((each) => !(each.flags & ts.TypeFlags.Undefined));
    const always = given.length === (own.isUnion() ? own.types.length : 1);
    return given.length > 0 ? [member(property.name, always, union(given.map(inner)))] : [];
  });
  return members.length > 0 ? `{ ${members.join(" ")} }` : "Json";
}

function returnedBy({ name, place }) {
  if (!place) throw new Error(`${name} was not declared by defineTool({ … })`);
  const find = (node) =>
    ts.isCallExpression(node) && node.getStart() === place.offset ? node : ts.forEachChild(node, find);
  const declaration = checker.getTypeAtLocation(find(program.getSourceFile(place.file)).arguments[0]);
  const [run] = checker.getTypeOfSymbol(declaration.getProperty("run")).getCallSignatures();
  return typeOfValue(checker.getAwaitedType(run.getReturnType()));
}

function entryOf(tool) {
  const params = Object.entries(tool.params);
  const args = params.map(([name, param]) => {
    const initial = param.default === undefined ? "" : ` By default ${JSON.stringify(param.default)}.`;
    return comment(param.description + initial) + member(name, param.required, typeOfParam(param));
  });
  const isAlwaysList = params.some(([, { arity, role }]) => arity === "each" && role.kind !== "output");
  const isPooled = params.some(([, { arity }]) => arity === "paired");
  const mapped = params.filter(([, { arity, role }]) => /^(one|named)$/.test(arity) && role?.kind !== "folder");
  const maps = isAlwaysList || isPooled ? [] : mapped.map(([name]) => JSON.stringify(name));
  const value = isAlwaysList ? listOf(returnedBy(tool)) : returnedBy(tool);
  const parts = [`args: {\n${args.join("\n")} };`, `value: ${value};`, `maps: ${union(maps) || "never"};`];
  return `${comment(tool.summary)}${tool.name}: {\n${parts.join("\n")} };`;
}

const tools = BUILT_IN_KITS.flatMap((kit) => kit.tools).filter((tool) => !tool.hidden);
const text = formatted(
  TARGET,
  `// Generated by \`node scripts/tool-types.js\`. Edit the declarations in src/kits/ instead.
import type { Json } from "../core/json.ts";
import type { Files, Measured, Reference } from "./tool-values.ts";

/** Each built-in tool's arguments, the value of one run, and the parameters for which a list makes several runs. */
export interface Tools {\n${tools.map(entryOf).join("\n")}}`,
);

if (!process.argv.includes("--check")) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, "utf8").replaceAll("\r\n", "\n") !== text) {
  console.error(`${TARGET} is out of date. Run "node scripts/tool-types.js".`);
  process.exitCode = 1;
}

import { expect, test } from "vitest";
import { exactSchema, typeName } from "../../../src/toolbox/declare/schema.ts";
import { ROOT, readJson } from "../../support/files.ts";
import { workbench } from "../../support/tools.ts";

const signatures = readJson(ROOT, "test", "contract", "signatures.json");
const { registry } = workbench().toolbox;

/** Choices are text, boxes are lists, and a missing number or an empty default is no type of its own. */
const plain = (type) =>
  type
    .replaceAll(" ", "")
    .replace(/"\w+"(\|"\w+")*/g, "string")
    .replace(/\[number(,number)+\]/, "number[]")
    .replace("|null", "");

test("the five kits list exactly the 104 tools", () => {
  const tools = registry.list(["index", "inversion", "perception", "analysis", "statistics"]);
  expect(tools).toHaveLength(104);
  expect(tools.map(({ name }) => name).sort()).toEqual(Object.keys(signatures).sort());
});

test.each(Object.entries(signatures))("%s has the contract's parameters", (name, { kit, params }) => {
  const tool = registry.get(name);
  expect(tool.kit).toBe(kit);
  expect(Object.keys(tool.params)).toEqual(params.map((param) => param.name));
  for (const wanted of params) {
    const param = tool.params[wanted.name];
    expect(param.default ?? null, wanted.name).toEqual(wanted.default ?? null);
    expect(param.standardOnly ?? false, wanted.name).toBe(wanted.added === "standard");
    // Outputs have default names, and what may be null may be absent.
    expect(param.required, wanted.name).toBe(
      wanted.required && param.role?.kind !== "output" && !/null/.test(wanted.type),
    );
    const type = plain(typeName(exactSchema(param)));
    if (param.role) expect(wanted.type, wanted.name).toMatch(param.arity === "named" ? "object" : "string");
    else expect(type, wanted.name).toBe(plain(wanted.type));
  }
});

test("calculate_nbr and the other unlisted names are accepted", () => {
  const names = [
    "calculate_nbr",
    "calculate_ndwi",
    "calculate_ndti",
    "calculate_ndvi",
    "argmax",
    "index_to_date_range",
  ];
  expect(names.map((name) => registry.get(name).hidden)).toEqual(names.map(() => true));
});

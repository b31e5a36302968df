import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { program } from "../../src/cli/program.ts";
import * as library from "../../src/index.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { alternatives, exactSchema, typeName } from "../../src/toolbox/declare/schema.ts";
import { ROOT } from "../support/files.ts";

// The public interface as one promise a line. A line may be added, and never changed or removed.
const PINNED = join(ROOT, "test", "stored", "interface.txt");

function libraryPromises() {
  const source = readFileSync(join(ROOT, "src", "index.ts"), "utf8");
  const types = [...source.matchAll(/^export (type )?\{(.*?)\}/gms)].flatMap(([, all, names]) =>
    [...names.matchAll(all ? /(\w+)/g : /type (\w+)/g)].map(([, name]) => name),
  );
  return [
    ...Object.entries(library).map(([name, value]) => `library ${name}: ${typeof value}`),
    ...types.map((name) => `library ${name}: type`),
    ...Object.keys(library.param).map((name) => `library param.${name}`),
    ...Object.keys(library.openToolbox()).map((name) => `library Toolbox.${name}`),
  ];
}

/** A line for each type or word that a parameter takes, so that taking more changes none. */
function parameterPromises(tool, [name, param]) {
  const types = alternatives(exactSchema(param)).flatMap(
    (option) => option.enum?.map((word) => JSON.stringify(word)) ?? (typeName(option) || []),
  );
  return [
    ...types.map((type) => `tool ${tool} ${name}: ${type}`),
    ...(param.aliases ?? []).map((alias) => `tool ${tool} ${name} is also ${alias}`),
    ...(param.default === undefined ? [] : [`tool ${tool} ${name} = ${JSON.stringify(param.default)}`]),
  ];
}

function toolPromises({ name, params }) {
  const required = Object.keys(params).filter((key) => params[key].required);
  return [
    `tool ${name}(${required.sort().join(", ")})`,
    ...Object.entries(params).flatMap((entry) => parameterPromises(name, entry)),
  ];
}

function commandPromises(command, name = "command earth-agent") {
  const { registeredArguments: words, options, commands } = command;
  const required = [
    ...words.filter((word) => word.required).map((word) => word.name()),
    ...options.filter((option) => option.mandatory).map((option) => option.long),
  ];
  const details = (label, { argChoices = [], defaultValue }) => [
    `${name} ${label}`,
    ...argChoices.map((choice) => `${name} ${label}: ${choice}`),
    ...(defaultValue === undefined ? [] : [`${name} ${label} = ${JSON.stringify(defaultValue)}`]),
  ];
  return [
    `${name}(${required.join(", ")})`,
    ...words.flatMap((word, index) => details(`word ${index + 1}${word.variadic ? "..." : ""}`, word)),
    ...options.flatMap((option) => details(option.flags.replace(/<.*>/, "VALUE"), option)),
    ...commands.flatMap((each) => commandPromises(each, `${name} ${each.name()}`)),
  ];
}

const tools = openToolbox().registry.list();
const current = [...libraryPromises(), ...commandPromises(program), ...tools.flatMap(toolPromises)];
const readPinned = () => readFileSync(PINNED, "utf8").split(/\r?\n/).filter(Boolean);
if (process.env.EARTH_AGENT_PIN)
  writeFileSync(PINNED, `${[...new Set([...readPinned(), ...current])].sort().join("\n")}\n`);

test.each(["library", "command", "tool"])("no promise of the %s interface is broken", (kind) => {
  const pinned = readPinned().filter((line) => line.startsWith(kind));
  expect(pinned.length).toBeGreaterThan(20);
  expect(pinned.filter((line) => !current.includes(line))).toEqual([]);
});

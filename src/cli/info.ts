import { resolve } from "node:path";
import { toFailure } from "../core/errors.ts";
import { describeGrid } from "../core/grid.ts";
import { exists, holdsFiles } from "../core/inputs.ts";
import type { JsonObject } from "../core/json.ts";
import { brief, plural } from "../core/text.ts";
import { splitVariable, withVariable } from "../core/variables.ts";
import { Workspace } from "../core/workspace.ts";
import { Collection } from "../data/collection.ts";
import { describeRaster, summarizeBands } from "../data/describe.ts";
import { describeInventory, inventoryOf } from "../data/inventory.ts";
import { describeVariables, listVariables } from "../data/variable-list.ts";
import { Engine } from "../engine/engine.ts";
import { openRaster } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import { SeveralVariables } from "../raster/variables.ts";
import type { CommonOptions } from "./options.ts";
import { interruptSignal, print, printJson } from "./terminal.ts";

interface InfoOptions extends CommonOptions {
  readonly stats?: boolean;
}

type Describe = (raster: Raster) => Promise<JsonObject>;

function fields(record: JsonObject): string {
  const known = Object.entries(record).filter(([, value]) => value !== null);
  const spell = (value: unknown): string =>
    typeof value === "number"
      ? brief(value)
      : typeof value === "object"
        ? `(${fields(value as JsonObject)})`
        : `${value}`;
  return known.map(([key, value]) => `${key} ${spell(value)}`).join(", ");
}

function rasterText(raster: Raster, { date, bands, compression }: JsonObject): string {
  const { path, format, grid, layout, controlPoints } = raster;
  return [
    path,
    `  ${format}, ${describeGrid(grid)}${controlPoints ? `, ${plural(controlPoints, "control point")}` : ""}`,
    `  ${compression ? `compression ${compression}, ` : ""}blocks of ${layout.blockWidth} x ${layout.blockHeight}${date ? `, date ${date}` : ""}`,
    ...(bands as JsonObject[]).map((band, index) => `  band ${index + 1}: ${fields(band)}`),
  ].join("\n");
}

async function showFolder(workspace: Workspace, describe: Describe, { json, stats }: InfoOptions): Promise<void> {
  const collection = await Collection.open(workspace);
  const inventory = inventoryOf(collection);
  const variables = await listVariables(collection);
  if (!json) print([describeInventory(inventory), ...describeVariables(variables)].join("\n"));
  const groups = [];
  for (const { pattern, files } of inventory.groups) {
    const described = [];
    for (const { name, raster } of json || stats ? files : []) {
      const facts = await describe(raster);
      if (json) described.push({ name, ...facts });
      else print(rasterText(raster, facts));
    }
    groups.push({ pattern, files: described });
  }
  if (json)
    printJson({
      folders: workspace.data,
      variables,
      groups,
      unreadable: inventory.unreadable,
      others: inventory.others,
    });
  else for (const { reason } of inventory.unreadable.slice(0, 5)) print(`  ${reason}`);
}

export async function infoCommand(name: string | undefined, options: InfoOptions): Promise<void> {
  const workspaceOf = (data: readonly string[]): Workspace =>
    new Workspace({ data, out: options.out, confined: false });
  const workspace = workspaceOf(options.data ?? ["."]);
  const [engine, signal] = [new Engine(options), interruptSignal()];
  const describe: Describe = async (raster) =>
    describeRaster(raster, options.stats ? await summarizeBands(raster, engine, signal) : undefined);
  if (name === undefined) return showFolder(workspace, describe, options);
  const { file, variable } = splitVariable(name);
  const path = !options.data && exists(file) ? resolve(file) : workspace.find(file);
  if (!path) throw workspace.notFound(file);
  if (holdsFiles(path)) return showFolder(workspaceOf([path]), describe, options);
  const show = async (part: string | undefined): Promise<JsonObject> => {
    const raster = await openRaster(withVariable(path, part), undefined, true);
    const facts = await describe(raster);
    if (!options.json) print(rasterText(raster, facts));
    return facts;
  };
  const facts = await show(variable).catch(async (error: unknown) => {
    if (!(error instanceof SeveralVariables)) throw error;
    const subdatasets: JsonObject = {};
    for (const part of error.variables) {
      subdatasets[part] = await show(part).catch((reason: unknown) => {
        const { code, message } = toFailure(reason);
        if (code === "cancelled") throw reason;
        if (!options.json) print(message);
        return { error: { code, message } };
      });
    }
    return { path, subdatasets };
  });
  if (options.json) printJson(facts);
}

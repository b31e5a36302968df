// Earth-Bench records its files' names and does not include them, so these are stand-ins, stored as each source stores its band.
import { linkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { groupBy, range } from "../../src/core/collections.ts";
import { describeShared, makeRaster, readJson, SHARED, scratch } from "../support/files.ts";
import { CLEAR } from "../support/scenes.ts";
import { workbench } from "../support/tools.ts";

/** A name's pattern, the variable that it is, its type, its stored value and the true one. */
const KINDS: [RegExp, string | ((name: string) => string), string, number, number][] = [
  [/_LST/, "lst", "uint16", 15000, 300],
  [/_NDVI/, "ndvi", "int16", 5000, 0.5],
  [/_b4\./, "red", "float32", 0.125, 0.125],
  [/_b5\./, "nir", "float32", 0.25, 0.25],
  [/_BT10|_B10_|BT_31/, "bt", "float32", 300, 300],
  [/BT_32/, "bt2", "float32", 299, 299],
  [/BT_1\d/, (name) => `bt_${/BT_(1\d)/.exec(name)[1]}`, "float32", 300, 300],
  [/Reflectance_/, (name) => `reflectance_${/ance_(\d+)/.exec(name)[1]}`, "float32", 0.25, 0.25],
  [/Emis3/, (name) => `emis_${/Emis(\d+)/.exec(name)[1]}`, "uint8", 245, 0.98],
  [/albedo/, "albedo", "float32", 0.25, 0.25],
  [/precipitation/, "precipitation", "float32", 4, 4],
  [/avg_rad/, "night_lights", "float32", 8, 8],
  [/built_/, (name) => /built_[a-z]+_[a-z]+/.exec(name)[0], "uint32", 700, 700],
  [/b0\d/, (name) => "red nir blue green nir2 swir1 swir2".split(" ")[/b0(\d)/.exec(name)[1] - 1], "int16", 1500, 0.15],
  // Landsat 5 took the scenes of before 2013, and Landsat 8 the later ones.
  [/SR_B3/, (name) => (/_20(0|1[0-2])/.test(name) ? "red" : "green"), "uint16", 12000, 0.13],
  [/SR_B5/, (name) => (/_20(0|1[0-2])/.test(name) ? "swir1" : "nir"), "uint16", 16000, 0.24],
  [/QA_PIXEL/, "qa_pixel", "uint16", CLEAR, CLEAR],
  [/MaxFRP/, "frp", "int32", 250, 25],
];

const kindOf = (name) => KINDS.find(([pattern]) => pattern.test(name));

function namesOf({ dialogs }): string[] {
  const listing = dialogs.findIndex(({ tool_calls }) =>
    tool_calls?.some((call) => /filelist/.test(call.function.name)),
  );
  return dialogs[listing + 1].content.content.filter((name) => name.endsWith(".tif"));
}

describeShared("Earth-Bench's questions on spectra and products", () => {
  test("have every variable recognised, dated and scaled, but for a bare b03", async () => {
    const questions = readJson(SHARED, "earth-bench", "question.json");
    const templates = new Map();
    for (const kind of KINDS)
      templates.set(kind, await makeRaster(join(scratch(), "a.tif"), [[kind[3], kind[3]]], { type: kind[2] }));
    const missed = {};
    for (const id of range(188).map((at) => at + 1)) {
      const { data, toolbox } = workbench();
      const names = namesOf(questions[id]);
      for (const name of new Set(names)) linkSync(templates.get(kindOf(name)), join(data, name));
      const variableOf = (name) => [kindOf(name)[1]].map((told) => (typeof told === "string" ? told : told(name)))[0];
      for (const [variable, some] of groupBy(names, variableOf)) {
        const name = some.at(-1);
        const subject = `${variable}.of(${JSON.stringify(name)})`;
        const expression =
          variable === "qa_pixel" ? `(${subject} == ${CLEAR}).share(space) * ${CLEAR}` : `${subject}.max(space)`;
        const { value, label, quantity, error } = await toolbox.call("query", { expression });
        const isKnown = quantity || /^(qa_pixel|reflectance_)/.test(variable);
        const isDated = label?.date && name.replace(/\D/g, "").includes(label.date.replaceAll("-", ""));
        if (!(isKnown && isDated && Math.abs(value - kindOf(name)[4]) < 1e-6))
          missed[id] = `${name}: ${error?.message ?? JSON.stringify({ value, quantity, label })}`;
      }
    }
    expect(missed).toEqual({ 150: expect.stringContaining("b03"), 151: expect.stringContaining("b03") });
  });
});

// Calls as people and models first write them, on real folders and on files named as Earth-Bench names them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeShared, HAS_SHARED, readJson, readRaster, SHARED } from "../support/files.ts";
import { folderOf } from "../support/many-files.ts";
import { workbench } from "../support/tools.ts";

const STAND_INS = [
  [/Emis/, 0.98],
  [/albedo/, 0.2],
  [/Night/, 285],
  [/BT_32/, 298],
  [/BT_31/, 300],
  [/Reflectance_(2|5)\./, 0.4],
  [/Reflectance/, 0.2],
  [/SR_B5/, 0.1],
  [/SR_B/, 0.3],
  [/QA_PIXEL/, 21824],
];

/** The files that a question's expert listed first. */
function standInsFor(question) {
  const { dialogs } = readJson(SHARED, "earth-bench", "question.json")[question];
  const names = dialogs.find(({ role }) => role === "tool").content.content;
  return folderOf(names, (name) => STAND_INS.find(([pattern]) => pattern.test(name))?.[1] ?? 1);
}

const CALLS = HAS_SHARED ? readJson(SHARED, "faults", "calls.json") : [];

async function outcomeOf({ folder, tool, args, refs = {} }) {
  const question = /question(\d+)/.exec(folder)?.[1];
  const { toolbox } = workbench({ data: question ? await standInsFor(question) : join(SHARED, "faults", folder) });
  for (const [id, step] of Object.entries(refs)) await toolbox.call(step.tool, step.args, { id: id.slice(1) });
  return toolbox.call(tool, args);
}

const writes = (count) => (outcome) => expect(outcome.outputs, outcome.error?.message).toHaveLength(count);
const says = (pattern, count) => (outcome) => {
  expect([...outcome.notes, ...outcome.warnings].join()).toMatch(pattern);
  writes(count)(outcome);
};
const hasArea = ({ value }) => expect(value).toBeCloseTo(882.8, 1);

/** In the order of the calls. */
const CHECKS = [
  says(/MTL.*constants/, 18),
  writes(6),
  writes(6),
  writes(2),
  writes(2),
  says(/SCL/, 2),
  writes(1),
  writes(1),
  ({ value }) =>
    expect([value.length, value[0]]).toMatchObject([23 * 10, { date: "2016-01-01", zone: expect.anything() }]),
  ({ value }) => expect(value).toEqual([expect.closeTo(0.4863, 4), 1]),
  writes(1),
  writes(1),
  hasArea,
  hasArea,
  writes(69),
  writes(69),
  writes(69),
  ({ notes }) => expect(notes.join()).toMatch(/nearest/),
  ({ notes }) => expect(notes.join()).toMatch(/nearest/),
  ({ labels }) => expect(new Set(labels.map(({ date }) => date)).size).toBe(labels.length),
  // The scenes are of 2007, when SR_B3 was red and SR_B5 was SWIR: they give no NDWI.
  ({ error }) => expect(error.message).toMatch(/no green band.*put the sensor/),
  async ({ outputs }) => expect((await readRaster(outputs[0])).bands).toHaveLength(1),
  // Of 79 overpasses, 77 have emissivity files.
  writes(77),
  ({ pixels }) => expect(pixels.valid).toBeLessThan(pixels.total),
];

describeShared("a natural call", () => {
  test.each(CALLS.map((call, at) => ({ ...call, at })))("$at: $tool gives $want", async (call) => {
    const outcome = await outcomeOf(call);
    await CHECKS[call.at](outcome);
  });
});

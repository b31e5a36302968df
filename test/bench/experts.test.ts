import { join } from "node:path";
import { expect, test } from "vitest";
import { executeExperts } from "../../benchmarks/earth-bench/imagery-free.js";
import { DOUBTED_KEYS } from "../../src/bench/audit.ts";
import { readQuestions } from "../../src/bench/questions.ts";
import { range } from "../../src/core/collections.ts";
import { Findings } from "../../src/core/findings.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { readArguments } from "../../src/toolbox/call/arguments.ts";
import { Results } from "../../src/toolbox/call/references.ts";
import { describeShared, SHARED, scratch } from "../support/files.ts";

const FOLDER = join(SHARED, "earth-bench");
const span = (first, last) => range(last - first + 1).map((step) => first + step);

describeShared("Earth-Bench's expert trajectories", () => {
  test.each(["earthbench", "standard"])("their arguments are valid under %s", (profile) => {
    const { registry } = openToolbox();
    const calls = readQuestions(join(FOLDER, "question.json")).flatMap(({ id, expert }) =>
      expert.map((call) => ({ id, ...call })),
    );
    const refused = calls.flatMap(({ id, name, input }) => {
      try {
        readArguments(registry.get(name), input, { profile, results: new Results(), findings: new Findings() });
        return [];
      } catch (error) {
        return `${id}: ${error.message}`;
      }
    });
    expect(calls).toHaveLength(1335);
    expect(refused).toEqual([
      expect.stringMatching(/^123: threshold .* "30% increase over July 1 NTU": expected number/),
    ]);
  });

  test("those that need no imagery are the audit's 43, and go as it says", async () => {
    const rows = await executeExperts(FOLDER, "standard", scratch());
    const ids = (holds) => rows.filter(holds).map(({ id }) => id);
    expect(ids(() => true)).toEqual([...span(189, 212), 214, ...span(226, 229), ...span(231, 241), ...span(246, 248)]);
    expect(ids(({ failed }) => failed > 0)).toEqual([207]);
    expect(ids(({ differing }) => differing.length > 0)).toEqual([204, 205, 206]);
    expect(ids(({ option }) => option === "none")).toEqual([205, 207]);
    const offKey = ids(
      ({ option, scoringKey, differing, failed }) => option !== scoringKey && differing.length + failed === 0,
    );
    expect(offKey).toEqual(ids(({ id }) => id > 207 && DOUBTED_KEYS.scoringFile.includes(id)));
  });
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeShared, HAS_SHARED, readJson, SHARED } from "../support/files.ts";
import { workbench } from "../support/tools.ts";

const cases = HAS_SHARED ? readJson(SHARED, "questions", "questions.json").filter(({ query }) => query) : [];

describeShared("queries with independently computed values", () => {
  test.each(cases)("$id: $query", async ({ folder, query, value, label, atol }) => {
    const data = join(SHARED, folder.startsWith("made") ? "questions" : "", folder);
    const { call, out } = workbench({ data });
    const outcome = await call("query", { expression: query });
    const [got, want] = [outcome.value.value ?? outcome.value, value].map((each) => [each].flat());
    expect(got).toHaveLength(want.length);
    for (const [at, wanted] of want.entries())
      expect(Math.abs(got[at] - wanted), `${got[at]}`).toBeLessThanOrEqual(atol);
    if (label !== undefined) expect(String(outcome.value.label)).toBe(String(label));
    expect(readdirSync(out)).toEqual([]);
  });
});

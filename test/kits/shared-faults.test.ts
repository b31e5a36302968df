// Inputs that public bug reports show being misread or refused.
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeShared, HAS_SHARED, readJson, SHARED } from "../support/files.ts";
import { workbench } from "../support/tools.ts";

const CASES = HAS_SHARED ? readJson(SHARED, "faults", "cases.json") : [];

/** Nothing in these files settles the value, so the warning that the case asks for is the right answer. */
const UNSETTLED = new Set(["zero-outside-clip"]);

function within(want, rtol) {
  if (Array.isArray(want)) return want.map((each) => within(each, rtol));
  if (typeof want === "number")
    return expect.toSatisfy((got) => Math.abs(got - want) <= rtol * Math.abs(want), `${want}`);
  if (typeof want !== "object") return want;
  return expect.objectContaining(
    Object.fromEntries(Object.entries(want).map(([key, each]) => [key, within(each, rtol)])),
  );
}

describeShared("a file as it is downloaded", () => {
  test.each(CASES)("$id: $kind", async ({ id, kind, tool, args, then, want }) => {
    const { call } = workbench({ data: join(SHARED, "faults", id) });
    const first = await call(tool, args);
    const { value, warnings } = then ? await call(then.tool, then.args) : first;
    if (UNSETTLED.has(kind)) expect(warnings.join()).toContain(want.mentions);
    else expect(value).toEqual(within(want.value ?? want.value_or_warning, want.rtol));
  });
});

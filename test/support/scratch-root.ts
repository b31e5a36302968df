import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One folder for all that the tests write, removed when they end. */
export default function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "earth-agent-test-")));
  process.env.EARTH_AGENT_TEST_SCRATCH = root;
  return () => rm(root, { recursive: true, force: true });
}

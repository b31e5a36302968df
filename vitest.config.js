import { defineConfig } from "vitest/config";

const SLOW = "test/**/*.slow.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "slow" ? SLOW : "test/**/*.test.ts"],
    exclude: mode === "slow" ? [] : [SLOW],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    isolate: false,
    maxWorkers: 2,
    maxConcurrency: 10,
    globalSetup: "test/support/scratch-root.ts",
  },
}));

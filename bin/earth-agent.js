#!/usr/bin/env node
if (!process.getBuiltinModule) {
  console.error(`Error: earth-agent cannot run on Node ${process.versions.node}. Install Node 20.19 or later.`);
  process.exit(1);
}

process.getBuiltinModule("node:module").enableCompileCache?.();
await import("../dist/cli.js");

import { copyFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedFloats } from "../../src/core/shared-memory.ts";
import { parseQueueAddress } from "../../src/engine/queue/address.ts";
import { adoptFiles, describeFiles } from "../../src/engine/queue/shared-files.ts";
import { pack, unpack } from "../../src/engine/queue/wire.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch } from "../support/files.ts";

test("the wire keeps what JSON loses, and gives each array its own memory", () => {
  const sent = {
    numbers: [Number.NaN, Infinity, -Infinity, -0, undefined],
    part: new Uint16Array([1, 2, 3, 4]).subarray(1, 3),
    shared: sharedFloats([Number.NaN, 0.1]),
    map: new Map([[1, new Uint8Array([7])]]),
  };
  const got = unpack(pack(sent));
  expect(got).toStrictEqual(sent);
  expect([got.part.buffer.byteLength, got.shared.buffer instanceof SharedArrayBuffer]).toEqual([4, true]);
});

test("an address is shown without its password, and a wrong one is not shown at all", async () => {
  expect(parseQueueAddress("rediss://me:p%40ss@[::1]:7000/2")).toEqual({
    ...{ shown: "rediss://me@[::1]:7000/2", host: "::1", port: 7000, db: 2 },
    ...{ secure: true, username: "me", password: "p@ss" },
  });
  const wrong = ["redis://:hunter2/x@localhost", "redis://hunter2@localhost", "redis://localhost?password=hunter2"];
  for (const url of [...wrong, "http://:hunter2@localhost", "redis://:hunter2%@localhost", ""])
    expect(() => parseQueueAddress(url)).toThrow(/^(?!.*hunter2).*not of the form/);
  const queue = "redis://:hunter2@localhost";
  const [config, misplaced] = await Promise.all([
    cli(["mcp", "--print-config", "--queue", queue]),
    cli(["tools", `--queue=${queue}`]),
  ]);
  expect(config.stdout).toContain('"redis://localhost"');
  expect(misplaced.code).toBe(2);
  expect(JSON.stringify([config, misplaced])).not.toContain("hunter2");
});

test("without its libraries, --queue says how to get them", async () => {
  const env = { EARTH_AGENT_CACHE: scratch() };
  const { code, stderr } = await cli(["tool", "mean", "--x", "1", "--queue", "redis://localhost"], { env });
  expect([code, stderr]).toEqual([1, expect.stringContaining('Run "earth-agent setup queue"')]);
});

test("a worker takes a file that has another inode, but not one with another time", async () => {
  const folder = scratch();
  const path = await makeRaster(join(folder, "a.tif"), [[1, 2, 3]]);
  utimesSync(path, 1000, 1000);
  const { layout } = await openRaster(path);
  const facts = await describeFiles([layout]);
  copyFileSync(path, `${path}.copy`);
  renameSync(`${path}.copy`, path);
  await expect(adoptFiles({ layout }, facts, [folder])).rejects.toThrow("has another size or time");
  utimesSync(path, 1000, 1000);
  await adoptFiles({ layout }, facts, [folder]);
  expect([...(await readBand(layout, 0, { x: 0, y: 0, width: 3, height: 1 }))]).toEqual([1, 2, 3]);
  rmSync(path);
  await expect(adoptFiles({ layout }, facts, [folder])).rejects.toThrow("does not exist on the worker");
});

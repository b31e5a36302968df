import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { questionEntry } from "../support/benchmark.ts";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/files.ts";

const IMAGES = { "question1/a b.tif": "first image", "question1/c.tif": "second image", "question2/d.tif": "third" };
const SOURCE = {
  "/benchmark/question.json": JSON.stringify(Object.fromEntries([1, 2, 3].map((id) => [id, questionEntry(id, [])]))),
  "/benchmark/model_results.csv": "file_path;model;text_prompt;bbox;result\n",
  "/extracted_tool_calls_GT.json": "[]",
};

/** Stands in for both hosts. `fault` may take over the reply for an image. */
async function hosts(images = IMAGES, fault = () => false) {
  const requests = [];
  const siblings = Object.entries(images).map(([rfilename, content]) => ({
    rfilename,
    size: content.length,
    lfs: { sha256: createHash("sha256").update(content).digest("hex") },
  }));
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    const image = path.replace("/datasets/Sssunset/Earth-Bench/resolve/main/", "");
    requests.push({ image, ...request.headers });
    if (path === "/api/datasets/Sssunset/Earth-Bench?blobs=true") return response.end(JSON.stringify({ siblings }));
    if (SOURCE[path]) return response.end(SOURCE[path]);
    if (fault(image, response)) return;
    const [content, from] = [images[image], Number(/\d+/.exec(request.headers.range ?? "")?.[0] ?? 0)];
    response.writeHead(
      from ? 206 : 200,
      from ? { "content-range": `bytes ${from}-${content.length - 1}/${content.length}` } : {},
    );
    response.end(content.slice(from));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const fetchInto = (out, ...more) =>
    cli(["bench", "fetch", "--source", url, "--out", out, "--json", ...more], {
      env: { HF_ENDPOINT: url, HF_TOKEN: "hf_test_token" },
    });
  return { requests, fetchInto };
}

describe("bench fetch, against a server on loopback", () => {
  test("a second call fetches only what is absent, and goes on within a file", async () => {
    let tries = 0;
    const { requests, fetchInto } = await hosts(IMAGES, (image, response) => {
      if (image !== "question1/c.tif" || ++tries > 2) return false;
      if (tries === 2) return response.writeHead(403).end();
      response.writeHead(206, { "content-range": "bytes 0-5/12" }).end("second");
      return true;
    });
    const out = scratch();
    expect((await fetchInto(out, "--ids", "1,3")).json().error.message).toContain("403");
    expect(existsSync(join(out, "data/question1/c.tif"))).toBe(false);
    expect(requests.filter(({ image }) => image in SOURCE).map(({ authorization }) => authorization)).toEqual(
      Array(3).fill(undefined),
    );
    requests.length = 0;
    expect((await fetchInto(out, "--ids", "1,3")).json()).toMatchObject({ files: 2, bytes: 23, withoutImagery: ["3"] });
    expect(requests.slice(1)).toMatchObject([
      { image: "question1/c.tif", range: "bytes=6-", authorization: "Bearer hf_test_token" },
    ]);
    expect(readFileSync(join(out, "data/question1/c.tif"), "utf8")).toBe("second image");
    expect(readdirSync(out).sort()).toEqual([
      "data",
      "extracted_tool_calls_GT.json",
      "model_results.csv",
      "question.json",
    ]);
    expect(readdirSync(join(out, "data"), { recursive: true })).toHaveLength(3);
  });

  test("--no-imagery asks nothing of the hub", async () => {
    const { requests, fetchInto } = await hosts();
    expect((await fetchInto(scratch(), "--no-imagery")).code).toBe(0);
    expect(requests.map(({ image }) => image)).toEqual(Object.keys(SOURCE));
  });

  test("a damaged file is not kept, and a name cannot leave the folder", async () => {
    const out = scratch();
    const damaging = await hosts(IMAGES, (_, response) => response.end("wrong"));
    expect((await damaging.fetchInto(out, "--ids", "2")).json().error.message).toContain("SHA-256");
    expect(readdirSync(join(out, "data/question2"))).toEqual([]);
    const escaping = await hosts({ "question1/../../escaped": "x" });
    expect((await escaping.fetchInto(out)).code).toBe(1);
    expect(existsSync(join(out, "escaped"))).toBe(false);
  });
});

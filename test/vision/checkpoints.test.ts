import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openMatcher } from "../../src/vision/matcher.ts";
import { Models } from "../../src/vision/models.ts";
import { Network } from "../../src/vision/network.ts";
import { expectRecorded, PYTORCH, QUIET, RECORDED, syntheticView } from "../support/pytorch.ts";
import { COLOUR_TOKENIZER, describeWithRuntime, visionBox } from "../support/vision.ts";

const saved = (name) => readFileSync(join(RECORDED, "tiny-clip", name));
const TOKENIZER = JSON.parse(COLOUR_TOKENIZER);
Object.assign(TOKENIZER.model.vocab, { start: 6, end: 7 });

/** A CLIP as Hugging Face's library saves it, in 16-bit floats. */
function withCheckpoint(files = {}) {
  const box = visionBox({
    files: {
      "model.safetensors": saved("model.safetensors"),
      "config.json": saved("config.json"),
      "tokenizer.json": JSON.stringify(TOKENIZER),
      ...files,
    },
    models: { mine: { task: "text-classifier", file: "model.safetensors", size: 32 } },
  });
  const paint = (name, level) => box.image(name, 40, 40, (x, y) => [level, 6 * x, 6 * y]);
  const args = (image_paths) => ({ image_paths, labels: ["red", "blue"], model: "mine" });
  const kept = () => readdirSync(join(box.cache, "features")).map((name) => join(box.cache, "features", name));
  return { ...box, paint, args, kept, classify: (paths) => box.value("classify_scene", args(paths)) };
}

describeWithRuntime("a user's own checkpoint", () => {
  test("gives PyTorch's embeddings", async () => {
    withCheckpoint();
    const matcher = await openMatcher(QUIET, new Models().choose("mine", [], ["text-classifier"], "run"));
    expectRecorded((await matcher.see(syntheticView(matcher.model)))[0].data, PYTORCH.clip.image);
    expectRecorded((await matcher.embed([["start red blue end"]]))[0], PYTORCH.clip.text);
  });

  test("runs once for an image, and again when the image changes or the cache is damaged", async () => {
    const { paint, classify, kept } = withCheckpoint();
    const first = await classify(await paint("a.tif", 0));
    const run = vi.spyOn(Network.prototype, "run");
    expect([await classify("a.tif"), run.mock.calls.length]).toEqual([first, 0]);
    expect(await classify(await paint("a.tif", 250))).not.toEqual(first);
    expect(run).toHaveBeenCalledOnce();
    run.mockRestore();
    for (const path of kept()) writeFileSync(path, readFileSync(path).subarray(0, -4));
    expect(await classify(await paint("a.tif", 0))).toEqual(first);
  });

  test("keeps its features within their bound", async () => {
    const { paint, classify, kept } = withCheckpoint();
    vi.stubEnv("EARTH_AGENT_FEATURE_CACHE_MB", "0.001");
    for (let level = 0; level < 16; level++) await paint(`${level}.tif`, level);
    expect(await classify("*.tif")).toHaveLength(16);
    const bytes = kept().reduce((sum, path) => sum + statSync(path).size, 0);
    expect(bytes).toBeGreaterThan(500);
    expect(bytes).toBeLessThanOrEqual(1000);
  });

  test.each([
    [{ "config.json": '{"model_type": "bert"}' }, /not a CLIP, SigLIP or OWL-ViT/],
    [{ "config.json": '{"model_type": "siglip", "text_config": {"max_position_embeddings": 12}}' }, /has no tensor/],
    [{ "model.safetensors": "version https://git-lfs.github.com/spec/v1" }, /not a safetensors file/],
    [{ "model.safetensors": saved("model.safetensors").subarray(0, -9000) }, /cut short/],
  ])("with a wrong file, number %#, says so", async (files, message) => {
    const { call, paint, args } = withCheckpoint(files);
    expect((await call("classify_scene", args(await paint("a.tif", 0)))).error.message).toMatch(message);
  });

  test("that names only whole scenes makes no mask", async () => {
    const { call, paint } = withCheckpoint();
    const args = { image_path: await paint("a.tif", 0), labels: ["water"], model: "mine" };
    expect((await call("segment_classes", args)).error.message).toMatch(/names only whole scenes/);
  });
});

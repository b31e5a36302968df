import { test } from "vitest";
import { openEncoder } from "../../src/vision/encoder.ts";
import { dot } from "../../src/vision/linear.ts";
import { openMatcher } from "../../src/vision/matcher.ts";
import { Models } from "../../src/vision/models.ts";
import { openSam } from "../../src/vision/sam.ts";
import { expectRecorded, PYTORCH, QUIET, syntheticView } from "../support/pytorch.ts";
import { describeWithWeights, visionBox } from "../support/vision.ts";

function defaultFor(task) {
  visionBox();
  return new Models().choose(undefined, [], [task], "run");
}

describeWithWeights("the graphs built from real weights give PyTorch's outputs", () => {
  test("DINOv2, at two depths and on a view that is not square", async () => {
    const model = defaultFor("features");
    const { summary, patches } = await (await openEncoder(QUIET, model, 0.5, 1))(syntheticView(model, 98, 70));
    expectRecorded(
      [summary, ...patches].flatMap((token) => [...token]),
      PYTORCH.dinov2.tokens,
    );
  });

  test("SigLIP, with its tokenizer", async () => {
    const matcher = await openMatcher(QUIET, defaultFor("text-classifier"));
    expectRecorded((await matcher.see(syntheticView(matcher.model)))[0].data, PYTORCH.siglip.image);
    expectRecorded((await matcher.embed([[PYTORCH.phrase]]))[0], PYTORCH.siglip.text);
  });

  test("OWL-ViT, with its tokenizer", async () => {
    const matcher = await openMatcher(QUIET, defaultFor("text-detector"));
    const [classes, shifts, boxes] = await matcher.see(syntheticView(matcher.model), ["classes", "shifts", "boxes"]);
    const [phrase] = await matcher.embed([[PYTORCH.phrase]]);
    const logits = shifts.data.map((shift, box) => shift + dot(phrase, classes.data.subarray(box * phrase.length)));
    expectRecorded(logits, PYTORCH.owlvit.logits);
    expectRecorded(boxes.data, PYTORCH.owlvit.boxes);
  });

  test("SAM, on its whole frame, from a box and from a point", async () => {
    const model = { ...defaultFor("outliner"), size: 1024 };
    const sam = await openSam(QUIET, model);
    const embedding = await sam.encode(syntheticView(model));
    expectRecorded(embedding.data, PYTORCH.sam.embedding);
    // PyTorch takes the indexes of pixels, and adds the half itself.
    const prompts = {
      box: [
        ["topLeft", 150.5, 200.5],
        ["bottomRight", 300.5, 400.5],
      ],
      point: [["inside", 520.5, 310.5]],
    };
    for (const [name, prompt] of Object.entries(prompts)) {
      const readings = await sam.read(embedding, prompt);
      expectRecorded(
        readings.flatMap(({ logits }) => [...logits]),
        PYTORCH.sam[name].masks,
      );
      expectRecorded(
        readings.map(({ quality }) => quality),
        PYTORCH.sam[name].qualities,
      );
    }
  });
});

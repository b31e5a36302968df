"""Measures the vision tools through the command line. Name some parts, or none for all."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import data
import measures
import numpy as np
import simulated
from scipy import ndimage

BIN = Path(__file__).resolve().parents[2] / "bin" / "earth-agent.js"
LOW_SCORE = 0.1
# That of src/vision/example-detector.ts. One run at the low score gives both the ranking and the default count.
DEFAULT_SCORE = 0.6


def tool(out, name, **args):
    flags = ["--args", json.dumps(args, default=str), "--data", data.SHARED, "--out", out, "--json"]
    outcome = json.loads(
        subprocess.run(["node", BIN, "tool", name, *flags], stdout=subprocess.PIPE, check=False).stdout
    )
    if not outcome["ok"]:
        raise RuntimeError(outcome["error"]["message"])
    return outcome["value"]


def mask(value):
    return data.read(value["mask_path"])[0]


def scenes(out):
    images = sorted(data.SCENES.glob("test/*/*"))
    truth = [image.parent.name for image in images]
    for way, classes in [
        ("examples", {"examples_path": data.SCENES / "examples"}),
        ("text", {"labels": sorted(set(truth))}),
    ]:
        try:
            found = tool(out, "classify_scene", image_paths=images, **classes)
        except RuntimeError as error:
            print(f"Scenes by {way}: not run. {error}")
            continue
        right = sum(one["predicted_class"] == label for one, label in zip(found, truth, strict=True))
        print(f"Scenes by {way}: {right} of {len(truth)}, {right / len(truth):.1%} ({found[0]['model']})")


def change(out):
    found, plain, truth = [], [], []
    for label in sorted(data.LEVIR.glob("label/*")):
        before, after = (data.LEVIR / date / label.name for date in ("before", "after"))
        value = tool(out, "detect_change", pre_image_path=before, post_image_path=after)
        distance = np.linalg.norm(data.read(before).astype(float) - data.read(after), axis=0)
        found.append(mask(value) == 255)
        plain.append(distance > measures.otsu(distance))
        truth.append(data.read(label)[0] > 0)
        print(f"  {label.stem}: {value['share']:.1%} changed, {truth[-1].mean():.1%} labelled")
    ours, theirs = (measures.f1(np.array(masks), np.array(truth)) for masks in (found, plain))
    print(f"Change F1: {ours:.3f}; RGB distance with Otsu: {theirs:.3f}")


def simulation(out):
    """The settings for change were chosen on the first set of pairs, and checked on the second."""
    for seed in (0, 1):
        found, truth = [], []
        for before, after, changed in simulated.pairs(seed):
            dates = data.write(out / "before.tif", before), data.write(out / "after.tif", after)
            found.append(mask(tool(out, "detect_change", pre_image_path=dates[0], post_image_path=dates[1])) == 255)
            truth.append(changed)
        false = np.mean([one for one, changed in zip(found, truth, strict=True) if not changed.any()])
        score = measures.f1(np.array(found), np.array(truth))
        print(f"Simulated change, set {seed}: F1 {score:.3f}; {false:.1%} of the pairs without change", flush=True)


def detections(out, case, examples=None, **options):
    examples = (case.boxes if examples is None else examples)[case.examples()].tolist()
    value = tool(out, "detect_objects", image_path=case.image, example_boxes=examples, **options)
    return np.array(value["boxes"]), np.array(value["scores"])


def matches(case):
    return measures.match_templates(data.read(case.image), case.boxes[case.examples()])


def best_threshold(cases, results):
    """The least score that gives the smallest mean relative count error."""

    def error(least):
        return np.mean(
            [
                abs((scores >= least).sum() / len(case.boxes) - 1)
                for case, (_, scores) in zip(cases, results, strict=True)
            ]
        )

    least = min(np.arange(LOW_SCORE, 0.95, 0.01), key=error)
    return least, error(least)


def development(out):
    cases = data.development_objects()
    for name, find in [("examples", lambda case: detections(out, case, min_score=LOW_SCORE)), ("templates", matches)]:
        results = [find(case) for case in cases]
        precisions = [
            f"{case.name} {measures.ap50(boxes, case.boxes):.2f}"
            for case, (boxes, _) in zip(cases, results, strict=True)
        ]
        least, error = best_threshold(cases, results)
        print(
            f"Development, by {name}: AP50 {', '.join(precisions)}; best threshold {least:.2f}, count error {error:.0%}"
        )


def judged(out, case, examples):
    boxes, scores = detections(out, case, examples, min_score=LOW_SCORE)
    return f"{measures.ap50(boxes, case.boxes):.3f}, {(scores >= DEFAULT_SCORE).sum()}"


def objects(out):
    known = data.development_objects()
    least, _ = best_threshold(known, [matches(case) for case in known])
    print("Objects: true count | AP50, count | template matching's AP50, count")
    for case in data.scored_objects():
        boxes, scores = matches(case)
        theirs = f"{measures.ap50(boxes, case.boxes):.3f}, {(scores >= least).sum()}"
        print(f"  {case.name}: {len(case.boxes)} | {judged(out, case, case.boxes)} | {theirs}", flush=True)


def rotated(out):
    for case in data.scored_objects():
        if case.corners is not None:
            print(f"{case.name} from rotated examples, AP50 and count: {judged(out, case, case.corners)}", flush=True)


def masks(out):
    numbered = data.footprints()
    boxes, truth = data.boxes_of(numbered), numbered > 0
    filled = np.zeros_like(truth)
    for left, top, right, bottom in boxes.astype(int):
        filled[top:bottom, left:right] = True
    points = [[x, y] for y, x in ndimage.center_of_mass(truth, numbered, range(1, len(boxes) + 1))]
    by_box, by_point = (
        measures.iou(mask(tool(out, "segment_objects", image_path=data.SPACENET, **prompts)) == 255, truth)
        for prompts in ({"boxes": boxes.tolist()}, {"points": points})
    )
    print(
        f"Mask IoU: {by_box:.3f} from boxes, {by_point:.3f} from points; filled boxes: {measures.iou(filled, truth):.3f}"
    )


def classes(out):
    truth = data.footprints() > 0
    known = np.zeros_like(truth)
    known[: len(truth) // 3] = True
    examples = data.write(out / "examples.tif", np.where(known, truth, 255).astype("uint8")[None], nodata=255)
    found = mask(tool(out, "segment_classes", image_path=data.SPACENET, examples_path=examples)) == 1
    plain = measures.classify_pixels(data.read(data.SPACENET)[0], known, truth)
    ours, *theirs = (measures.iou(one[~known], truth[~known]) for one in (found, *plain))
    print(f"Building IoU outside the examples: {ours:.3f}; the best per-pixel classifier: {max(theirs):.3f}")


def memory(out):
    """Runs first, since the peak is that of the largest child so far."""
    # In a process of its own: a child starts out as large as its parent has ever been.
    subprocess.run([sys.executable, Path(__file__).with_name("large_image.py"), out], check=True)
    image, boxes = out / "large.tif", json.loads((out / "boxes.json").read_text())
    for name, args in [
        ("count_objects", {"image_path": image, "example_boxes": boxes[:3]}),
        ("segment_objects", {"image_path": image, "boxes": boxes}),
        ("detect_change", {"pre_image_path": image, "post_image_path": out / "large-later.tif", "zoom": 0.25}),
    ]:
        start = time.perf_counter()
        value = tool(out, name, **args)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        result = f"{value['count']} of {len(boxes)}" if "count" in value else f"{value['pixels']} pixels"
        print(
            f"10,000 x 10,000, {name}: {result}, {time.perf_counter() - start:.0f} s, peak so far {peak / 1e6:.0f} MB",
            flush=True,
        )


PARTS = {
    part.__name__: part for part in (memory, scenes, change, simulation, development, objects, rotated, masks, classes)
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    for name, part in PARTS.items():
        if name in (sys.argv[1:] or PARTS):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))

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


def judge_scenes(out, way, **classes):
    images = sorted(data.SCENES.glob("test/*/*"))
    found = tool(out, "classify_scene", image_paths=images, **classes)
    right = sum(one["predicted_class"] == image.parent.name for one, image in zip(found, images, strict=True))
    print(f"Scenes by {way}: {right} of {len(images)}, {right / len(images):.1%} ({found[0]['model']})")


def scenes(out):
    judge_scenes(out, "examples", examples_path=data.SCENES / "examples")


def scenes_by_name(out):
    judge_scenes(out, "name", labels=sorted(folder.name for folder in data.SCENES.glob("test/*")))


def pooled(measure, found, truth):
    """Over the images that no setting was chosen on, and over all."""
    names = [name for name in truth if name != data.DEVELOPMENT_PAIR]
    held, every = (
        measure(*(np.array([masks[n] for n in some]) for masks in (found, truth))) for some in (names, truth)
    )
    return f"{held:.3f} ({every:.3f} with the development pair)"


def judge_change(out, **wanted):
    found, plain, truth = {}, {}, {}
    for label in sorted(data.LEVIR.glob("label/*")):
        before, after = (data.LEVIR / date / label.name for date in ("before", "after"))
        value = tool(out, "detect_change", pre_image_path=before, post_image_path=after, **wanted)
        distance = np.linalg.norm(data.read(before).astype(float) - data.read(after), axis=0)
        found[label.name] = mask(value) == 255
        plain[label.name] = distance > measures.otsu(distance)
        truth[label.name] = data.read(label)[0] > 0
        print(f"  {label.stem}: {value['share']:.1%} changed, {truth[label.name].mean():.1%} labelled", flush=True)
    ours, theirs = (pooled(measures.f1, masks, truth) for masks in (found, plain))
    print(f"Change of {wanted.get('label', 'any kind')}, F1: {ours}; RGB distance with Otsu: {theirs}")


def change(out):
    judge_change(out)


def change_by_name(out):
    judge_change(out, label="buildings")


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


def judge_name(out, case, **options):
    """AP50 is of the boxes that are counted, so it gains nothing from the doubtful ones."""
    value = tool(out, "detect_objects", image_path=case.image, label=case.name.split()[1], **options)
    precision = measures.ap50(np.array(value["boxes"]), case.boxes)
    counts = f"{value['count']} ({value['range'][0]} to {value['range'][1]}) for {len(case.boxes)}"
    print(f"{case.name} by name {options or ''}: AP50 {precision:.3f}, count {counts}", flush=True)


def ships(out):
    judge_name(out, data.dota("P0706", "ship"))


def vehicles(out):
    for options in ({}, {"gsd": 0.266}):
        for label in ("large-vehicle", "small-vehicle"):
            judge_name(out, data.dota("P1888", label), **options)


def absent(out):
    images = data.scenes_without_ships()
    counts = [value["count"] for value in tool(out, "count_objects", image_path=images, label="ship")]
    wrong = {image.stem: count for image, count in zip(images, counts, strict=True) if count}
    print(f"Ships in scenes that have none: zero in {counts.count(0)} of {len(counts)}; others: {wrong}")


def outlined(out, image, numbered, ways):
    """The masks of numbered objects: from their boxes, from their centres, and the filled boxes."""
    boxes = data.boxes_of(numbered)
    centres = ndimage.center_of_mass(numbered > 0, numbered, range(1, len(boxes) + 1))
    prompts = {"boxes": boxes.tolist(), "points": [[x + 0.5, y + 0.5] for y, x in centres]}
    found = {way: mask(tool(out, "segment_objects", image_path=image, **{way: prompts[way]})) == 255 for way in ways}
    found["filled boxes"] = np.zeros(numbered.shape, bool)
    for left, top, right, bottom in boxes.astype(int):
        found["filled boxes"][top:bottom, left:right] = True
    return found


def masks(out):
    labels = {label.name: data.read(label)[0] > 0 for label in sorted(data.LEVIR.glob("label/*"))}
    truth = {name: label for name, label in labels.items() if label.any()}
    ways = ["boxes", "points"]
    found = {name: outlined(out, data.LEVIR / "after" / name, ndimage.label(truth[name])[0], ways) for name in truth}
    for way in [*ways, "filled boxes"]:
        print(f"LEVIR-CD IoU, {way}: {pooled(measures.iou, {name: found[name][way] for name in truth}, truth)}")


def grey_masks(out):
    numbered = data.footprints()
    for way, found in outlined(out, data.SPACENET, numbered, ["boxes"]).items():
        print(f"SpaceNet IoU, {way}: {measures.iou(found, numbered > 0):.3f}")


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
    part.__name__: part
    for part in (
        memory,
        scenes,
        scenes_by_name,
        change,
        change_by_name,
        simulation,
        development,
        objects,
        ships,
        vehicles,
        absent,
        rotated,
        masks,
        grey_masks,
        classes,
    )
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    for name, part in PARTS.items():
        if name in (sys.argv[1:] or PARTS):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))

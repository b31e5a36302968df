"""The measures, and the baselines that need no network."""

import numpy as np
from scipy import ndimage, signal

SAME_OBJECT = 0.35


def overlaps(a, b):
    shared = np.clip(np.minimum(a[:, None, 2:], b[None, :, 2:]) - np.maximum(a[:, None, :2], b[None, :, :2]), 0, None)
    area_a, area_b = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (a, b))
    return shared.prod(2) / (area_a[:, None] + area_b[None] - shared.prod(2))


def ap50(boxes, truth):
    """The area under the interpolated precision curve, for upright boxes given best first."""
    free, hits = np.ones(len(truth), bool), []
    for row in overlaps(boxes.reshape(-1, 4), truth):
        best = np.argmax(row * free)
        hits.append(free[best] and row[best] >= 0.5)
        free[best] &= not hits[-1]
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return float((np.maximum.accumulate(precision[::-1])[::-1] * hits).sum() / len(truth))


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def otsu(values):
    counts, edges = np.histogram(values, 256)
    below, moment = np.cumsum(counts)[:-1].astype(float), np.cumsum(counts * np.arange(256))
    between = (moment[-1] * below - moment[:-1] * counts.sum()) ** 2 / (below * (counts.sum() - below))
    return edges[np.argmax(between) + 1]


def match_templates(image, examples, most=6000):
    """The peaks of the normalised cross-correlation with each example, best first, without overlapping ones."""
    grey, boxes, scores = image.mean(0), [], []
    for left, top, right, bottom in examples.round().astype(int):
        template = grey[top:bottom, left:right] - grey[top:bottom, left:right].mean()
        sums, squares = (signal.correlate(grey**power, np.ones_like(template), "valid") for power in (1, 2))
        spread = np.sqrt(np.maximum(squares - sums**2 / template.size, 1) * (template**2).sum())
        match = signal.correlate(grey, template, "valid") / spread
        y, x = np.nonzero(match == ndimage.maximum_filter(match, 3))
        boxes.append(np.c_[x, y, x + template.shape[1], y + template.shape[0]])
        scores.append(match[y, x])
    order = np.argsort(-np.concatenate(scores))[:most]
    boxes, scores = np.concatenate(boxes)[order].astype(float), np.concatenate(scores)[order]
    kept = np.ones(len(boxes), bool)
    for index in range(len(boxes)):
        if kept[index]:
            kept[index + 1 :] &= overlaps(boxes[index : index + 1], boxes[index + 1 :])[0] <= SAME_OBJECT
    return boxes[kept], scores[kept]


def classify_pixels(values, known, is_building):
    """Bayes' rule on 64 levels of brightness, once for each weight of the rare class: its area, its root, and even."""
    levels = np.digitize(values, np.percentile(values, np.linspace(0, 100, 65)[1:-1]))
    building, other = (np.bincount(levels[known & side], minlength=64) for side in (is_building, ~is_building))
    return [(building * (other.sum() / building.sum()) ** power > other)[levels] for power in (0, 0.5, 1)]

"""The peers of science_jobs.py. Usage: science_peers.py run JOB DATA OUT | agrees JOB OUR_VALUE THEIR_VALUE"""

import json
import sys

import numpy as np
import rasterio
from science_jobs import SCIENCE_JOBS, WHOLE
from tool_peers import main

STEP_DAYS, REACH_DAYS = 8, 183


def read(paths):
    """A row for each file, and a column for each pixel."""
    rows = []
    for path in paths:
        with rasterio.open(path) as file:
            rows.append(file.read(1).ravel())
            place = {key: file.profile[key] for key in ("crs", "transform", "width", "height", "nodata")}
    return np.stack(rows), place


def write(out, rows, place):
    own = {"nodata": np.nan} if rows.dtype.kind == "f" else {"nodata": None, "compress": "deflate", "zlevel": 1}
    layout = {"driver": "GTiff", "count": len(rows), "dtype": rows.dtype, "tiled": True, "interleave": "band"}
    with rasterio.open(out / "result.tif", "w", **{**place, **layout, **own}) as file:
        file.write(rows.reshape(-1, place["height"], place["width"]))
    return str(out / "result.tif")


def in_chunks(work, values, size):
    return np.concatenate([work(values[:, at : at + size]) for at in range(0, values.shape[1], size)], axis=1)


def series_at_once(job):
    """Chunks that suit the processor's cache are faster than whole arrays."""
    return sys.maxsize if job.peer == WHOLE else 8192


def classify_pixels(job, paths, out):
    from rasterio.features import rasterize
    from sklearn.ensemble import RandomForestClassifier

    values, place = read(paths)
    features = json.loads((paths[0].parent.parent / "training.geojson").read_text())["features"]
    shapes = [(feature["geometry"], feature["properties"]["code"]) for feature in features]
    labels = rasterize(shapes, (place["height"], place["width"]), transform=place["transform"], dtype="uint8").ravel()
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(values[:, labels > 0].T, labels[labels > 0])
    return write(out, in_chunks(lambda part: forest.predict(part.T)[None], values, 250_000), place)


def whittaker(values, valid, smoothing):
    """Solves every pixel's five-diagonal system at once, by L D Lᵀ."""
    dates = len(values)
    second = np.diff(np.eye(dates), 2, axis=0)
    penalty = np.pad(smoothing * second.T @ second, 2)
    z, near, far = np.zeros((3, dates + 4, values.shape[1]))
    pivots = np.ones_like(z)
    z[2:-2] = values * valid
    for i in range(2, dates + 2):
        pivots[i] = valid[i - 2] + penalty[i, i] - near[i - 1] ** 2 * pivots[i - 1] - far[i - 2] * penalty[i - 2, i]
        near[i] = (penalty[i, i + 1] - near[i - 1] * penalty[i - 1, i + 1]) / pivots[i]
        far[i] = penalty[i, i + 2] / pivots[i]
        z[i] -= near[i - 1] * z[i - 1] + far[i - 2] * z[i - 2]
    for i in range(dates + 1, 1, -1):
        z[i] = z[i] / pivots[i] - near[i] * z[i + 1] - far[i] * z[i + 2]
    return np.where(valid.sum(axis=0) >= 3, z[2:-2], np.nan)


def smooth_stack(job, paths, out):
    values, place = read(paths)
    smoothed = in_chunks(
        lambda part: whittaker(part, part != place["nodata"], 10).astype("float32"), values, series_at_once(job)
    )
    return write(out, smoothed, place)


def season(values, nodata):
    z = whittaker(values, values != nodata, 1)
    pixels, dates = np.arange(z.shape[1]), np.arange(len(z))[:, None]
    is_peak = (z[1:-1] > z[:-2]) & (z[1:-1] >= z[2:])
    peak = 1 + np.where(is_peak, z[1:-1], -np.inf).argmax(axis=0)
    height, bases, ends = z[peak, pixels], [], []
    for step in (-1, 1):
        away = step * (dates - peak)
        base = np.where((away >= 0) & (away * STEP_DAYS <= REACH_DAYS), z, np.inf).min(axis=0)
        level = (base + height) / 2
        outer = np.where((away > 0) & (z <= level), away, len(z)).argmin(axis=0)
        low, high = z[outer, pixels], z[(outer - step).clip(0, len(z) - 1), pixels]
        ends.append(1 + STEP_DAYS * (outer - step * (level - low) / (high - low)))
        bases.append(base)
    metrics = [ends[0], 1 + STEP_DAYS * peak, ends[1], ends[1] - ends[0], height, height - (bases[0] + bases[1]) / 2]
    return np.where(is_peak.any(axis=0) & (height > np.maximum(*bases)), metrics, np.nan).astype("float32")


def phenology(job, paths, out):
    values, place = read(paths)
    return write(out, in_chunks(lambda part: season(part, place["nodata"]), values, series_at_once(job)), place)


def agrees(job, ours, theirs):
    """Two forests differ by chance, where classes overlap."""
    with rasterio.open(np.ravel(ours)[0]) as a, rasterio.open(theirs) as b:
        same = np.isclose(a.read(), b.read(), rtol=1e-5, atol=0.01, equal_nan=True).mean()
    return same > (0.97 if job.tool == "classify_pixels" else 0.9999)


if __name__ == "__main__":
    main(SCIENCE_JOBS, globals())

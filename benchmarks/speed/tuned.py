"""The jobs with threads, windows, numexpr or bincount, and uncompressed output. Usage: tuned.py JOB DATA OUT"""

import json
import math
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import method
import numpy as np
import rasterio
from rasterio.windows import Window

ROWS = 256
NAN = np.float32("nan")
opened = threading.local()


def in_parallel(work, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(work, items)


def read(path, window):
    """A GDAL dataset serves one thread, so each keeps its own."""
    files = opened.__dict__
    if path not in files:
        files[path] = rasterio.open(path)
    return files[path].read(1, window=window)


def windows(path, rows=ROWS):
    with rasterio.open(path) as file:
        return [Window(0, row, file.width, min(rows, file.height - row)) for row in range(0, file.height, rows)]


def create(path, like, count=1):
    with rasterio.open(like) as source:
        profile = {**source.profile, "dtype": "float32", "nodata": np.nan, "compress": None, "count": count}
    return rasterio.open(path, "w", **profile)


def evaluate(formula, **values):
    import numexpr

    numexpr.set_num_threads(1)
    return numexpr.evaluate(formula, {**values, "nan": NAN})


def means(data, _):
    def mean(path):
        with rasterio.open(path) as file:
            values = file.read(1)
            return float(values[values != file.nodata].mean(dtype="float64"))

    return list(in_parallel(mean, sorted(data.glob("*.tif"))))


def ndvi(data, out):
    writing = threading.Lock()
    with create(out / "ndvi.tif", data / "nir.tif") as file:

        def compute(window):
            bands = {name: read(data / f"{name}.tif", window).astype("float32") for name in ("nir", "red")}
            index = evaluate("where((nir == 0) | (red == 0), nan, (nir - red) / (nir + red))", **bands)
            with writing:
                file.write(index, 1, window=window)

        list(in_parallel(compute, windows(data / "nir.tif")))
    return str(out / "ndvi.tif")


def median(data, _):
    path = data / "nir.tif"
    counts = sum(in_parallel(lambda window: np.bincount(read(path, window).ravel(), minlength=65536), windows(path)))
    counts[0] = 0
    below = np.cumsum(counts)
    return [float(np.searchsorted(below, [(below[-1] - 1) // 2, below[-1] // 2], side="right").mean())]


def transform(output, compute, *inputs):
    files = [rasterio.open(path) for path in inputs]
    with create(output, inputs[0]) as target:
        for window in windows(inputs[0]):
            target.write(compute(*(file.read(1, window=window) for file in files)), 1, window=window)
    for file in files:
        file.close()


def without_cloud(kelvin, qa):
    kelvin[qa & method.OBSCURED_BITS != 0] = NAN
    return kelvin


def surface_temperature(kelvin, red, nir):
    """NumPy's own float32 functions are used where they are faster than numexpr's."""
    red, nir = red.astype("float32"), nir.astype("float32")
    shift = np.float32(2 * 0.2 / 2.75e-5)
    v = evaluate("where((nir == 0) | (red == 0), nan, (nir - red) / (nir + red - shift))", **locals())
    emissivity = 0.986 + 0.004 * np.square((np.minimum(v, 0.5) - 0.2) / 0.3)
    emissivity[v < 0.2] = 0.97
    return kelvin / (1 + method.WAVELENGTH_OVER_C2 * kelvin * np.log(emissivity))


def seasons(data, out):
    def mask(day):
        transform(out / f"{day}_clear.tif", without_cloud, data / f"{day}_BT10.tif", data / f"{day}_QA_PIXEL.tif")

    def retrieve(day):
        inputs = (out / f"{day}_clear.tif", data / f"{day}_red.tif", data / f"{day}_nir.tif")
        transform(out / f"{day}_lst.tif", surface_temperature, *inputs)

    def mean(day):
        with rasterio.open(out / f"{day}_lst.tif") as file:
            parts = (file.read(1, window=window) for window in windows(file.name))
            valid = (part[part == part] for part in parts)  # noqa: PLR0124
            total, count = np.sum([(part.sum(dtype="float64"), part.size) for part in valid], axis=0)
        return day, float(total / count)

    days = method.days_of(data)
    list(in_parallel(mask, days))
    list(in_parallel(retrieve, days))
    return method.seasonal_means(list(in_parallel(mean, days)))


def query(data, _):
    """The same in one pass, with nothing written."""

    def mean(day):
        files = [rasterio.open(data / f"{day}_{band}.tif") for band in ("BT10", "QA_PIXEL", "red", "nir")]
        total = count = 0
        for window in windows(files[0].name):
            kelvin, qa, red, nir = (file.read(1, window=window) for file in files)
            surface = surface_temperature(without_cloud(kelvin, qa), red, nir)
            valid = surface[surface == surface]  # noqa: PLR0124
            total, count = total + valid.sum(dtype="float64"), count + valid.size
        for file in files:
            file.close()
        return day, float(total / count)

    return method.means_of_each_season(in_parallel(mean, method.days_of(data)))


def trend(data, out):
    """All pairs of a row of pixels at once, in float32, and NumPy's SIMD sort."""

    def whole(path):
        with rasterio.open(path) as file:
            return file.read(1)

    paths = sorted(data.glob("*.tif"))
    years, stack = np.array(method.years_of(paths)), np.stack(list(in_parallel(whole, paths)), axis=-1)
    first, second = np.triu_indices(len(paths), 1)
    per_year = (1 / (years[second] - years[first])).astype("float32")
    erfc = np.frompyfunc(math.erfc, 1, 1)

    def compute(values):
        slopes = values.take(second, axis=1)
        slopes -= values.take(first, axis=1)
        slopes *= per_year
        n = (~np.isnan(values)).sum(axis=1)
        pairs = n * (n - 1) // 2
        rises, falls = ((test).view("uint8").sum(axis=1, dtype="int16") for test in (slopes > 0, slopes < 0))
        variance = (2 * pairs * (2 * n + 5)).astype("float64")
        for pixel in np.flatnonzero(rises + falls < pairs):
            tied = np.unique_counts(values[pixel][~np.isnan(values[pixel])]).counts
            variance[pixel] -= (tied * (tied - 1) * (2 * tied + 5)).sum()
        slopes.sort(axis=1)
        middle = np.take_along_axis(slopes, np.stack([(pairs - 1) // 2, pairs // 2], axis=1), axis=1).mean(axis=1)
        return middle, erfc(np.maximum(np.abs(rises - falls) - 1, 0) / np.sqrt(variance / 9)).astype("float32")

    with create(out / "trend.tif", paths[0], 2) as file:
        file.write(np.stack(list(in_parallel(compute, stack)), axis=1))
    return str(out / "trend.tif")


def zones(data, _):
    """It weighs pixels by the share that a zone covers, so its figures differ a little from those by centres."""
    from exactextract import exact_extract

    features = json.loads((data / "zones.geojson").read_text())["features"]
    operations = [name.replace("std", "std=stdev") for name in method.ZONE_STATISTICS]
    return [row["properties"] for row in exact_extract(str(data / "nir.tif"), features, operations)]


if __name__ == "__main__":
    with rasterio.Env(GDAL_CACHEMAX=32 << 20, GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR"):
        value = globals()[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
    print(json.dumps({"value": value}, default=float))

"""The jobs with threads, windows, numexpr or bincount, and uncompressed output. Usage: tuned.py JOB DATA OUTPUT"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

ROWS = 256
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


def windows(path):
    with rasterio.open(path) as file:
        return [Window(0, row, file.width, min(ROWS, file.height - row)) for row in range(0, file.height, ROWS)]


def means(data, _):
    def mean(path):
        with rasterio.open(path) as file:
            values = file.read(1)
            return float(values[values != file.nodata].mean(dtype="float64"))

    return list(in_parallel(mean, sorted((data / "series").glob("*.tif"))))


def ndvi(data, output):
    import numexpr

    numexpr.set_num_threads(1)
    with rasterio.open(data / "nir.tif") as source:
        profile = {**source.profile, "dtype": "float32", "nodata": np.nan, "compress": None}
    writing = threading.Lock()
    with rasterio.open(output, "w", **profile) as file:

        def compute(window):
            bands = {name: read(data / f"{name}.tif", window).astype("float32") for name in ("nir", "red")}
            formula = "where((nir == 0) | (red == 0), nan, (nir - red) / (nir + red))"
            index = numexpr.evaluate(formula, {**bands, "nan": np.float32("nan")})
            with writing:
                file.write(index, 1, window=window)

        list(in_parallel(compute, windows(data / "nir.tif")))
    return output


def median(data, _):
    path = data / "nir.tif"
    counts = sum(in_parallel(lambda window: np.bincount(read(path, window).ravel(), minlength=65536), windows(path)))
    counts[0] = 0
    below = np.cumsum(counts)
    return [float(np.searchsorted(below, [(below[-1] - 1) // 2, below[-1] // 2], side="right").mean())]


if __name__ == "__main__":
    job = {"means": means, "ndvi": ndvi, "median": median}[sys.argv[1]]
    with rasterio.Env(GDAL_CACHEMAX=32, GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR"):
        print(json.dumps({"value": job(Path(sys.argv[2]), sys.argv[3])}))

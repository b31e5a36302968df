"""The jobs in the style of the paper's tools: whole arrays as float32, with NaN for nodata.

Usage: plain.py JOB DATA OUTPUT
"""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio


def read(path):
    with rasterio.open(path) as file:
        values = file.read(1).astype("float32")
        values[values == file.nodata] = np.nan
        return values, file.profile


def means(data, _):
    return [float(np.nanmean(read(path)[0], dtype="float64")) for path in sorted((data / "series").glob("*.tif"))]


def ndvi(data, output):
    (nir, profile), (red, _) = read(data / "nir.tif"), read(data / "red.tif")
    with rasterio.open(output, "w", **{**profile, "dtype": "float32", "nodata": np.nan, "compress": "lzw"}) as file:
        file.write((nir - red) / (nir + red), 1)
    return output


def median(data, _):
    return [float(np.nanmedian(read(data / "nir.tif")[0]))]


if __name__ == "__main__":
    job = {"means": means, "ndvi": ndvi, "median": median}[sys.argv[1]]
    print(json.dumps({"value": job(Path(sys.argv[2]), sys.argv[3])}))

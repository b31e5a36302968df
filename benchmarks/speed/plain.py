"""The jobs as most people write them: rasterio and NumPy on whole arrays. Usage: plain.py JOB DATA OUTPUT"""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio


def valid_values(path):
    with rasterio.open(path) as file:
        values = file.read(1)
        return values[values != file.nodata]


def means(data, _):
    return [float(valid_values(path).mean(dtype="float64")) for path in sorted((data / "series").glob("*.tif"))]


def ndvi(data, output):
    with rasterio.open(data / "nir.tif") as nir_file, rasterio.open(data / "red.tif") as red_file:
        nir, red = nir_file.read(1).astype("float32"), red_file.read(1).astype("float32")
        profile = {**nir_file.profile, "dtype": "float32", "nodata": np.nan, "compress": "lzw"}
    with np.errstate(invalid="ignore"):
        index = (nir - red) / (nir + red)
    index[(nir == 0) | (red == 0)] = np.nan
    with rasterio.open(output, "w", **profile) as file:
        file.write(index, 1)
    return output


def median(data, _):
    return [float(np.median(valid_values(data / "nir.tif")))]


if __name__ == "__main__":
    job = {"means": means, "ndvi": ndvi, "median": median}[sys.argv[1]]
    print(json.dumps({"value": job(Path(sys.argv[2]), sys.argv[3])}))

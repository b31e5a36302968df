"""The jobs in the style of the paper's tools: whole arrays as float32, with NaN for nodata, and LZW output.

Usage: plain.py JOB DATA OUT
"""

import json
import math
import sys
import time
from pathlib import Path

import method
import numpy as np
import rasterio

SAMPLED_ROWS = 8


def read(path):
    with rasterio.open(path) as file:
        values = file.read(1).astype("float32")
        if file.nodata is not None and not math.isnan(file.nodata):
            values[values == file.nodata] = np.nan
        if file.scales[0] != 1:
            values = values * file.scales[0] + file.offsets[0]
        return values, file.profile


def write(path, profile, *bands):
    output = {"dtype": "float32", "nodata": np.nan, "compress": "lzw", "count": len(bands), "height": len(bands[0])}
    with rasterio.open(path, "w", **{**profile, **output}) as file:
        for index, band in enumerate(bands):
            file.write(band, index + 1)
    return str(path)


def mean(path):
    return float(np.nanmean(read(path)[0], dtype="float64"))


def means(data, _):
    return {"value": [mean(path) for path in sorted(data.glob("*.tif"))]}


def ndvi(data, out):
    (nir, profile), (red, _) = read(data / "nir.tif"), read(data / "red.tif")
    return {"value": write(out / "ndvi.tif", profile, (nir - red) / (nir + red))}


def median(data, _):
    return {"value": [float(np.nanmedian(read(data / "nir.tif")[0]))]}


def seasons(data, out):
    days = method.days_of(data)
    for day in days:
        kelvin, profile = read(data / f"{day}_BT10.tif")
        with rasterio.open(data / f"{day}_QA_PIXEL.tif") as qa:
            kelvin[qa.read(1) & method.OBSCURED_BITS != 0] = np.nan
        write(out / f"{day}_clear.tif", profile, kelvin)
    for day in days:
        kelvin, profile = read(out / f"{day}_clear.tif")
        red, nir = (read(data / f"{day}_{band}.tif")[0] for band in ("red", "nir"))
        v = (nir - red) / (nir + red)
        emissivity = np.where(v < 0.2, 0.97, np.where(v > 0.5, 0.99, 0.986 + 0.004 * ((v - 0.2) / 0.3) ** 2))
        write(out / f"{day}_lst.tif", profile, kelvin / (1 + method.WAVELENGTH_OVER_C2 * kelvin * np.log(emissivity)))
    return {"value": method.seasonal_means([(day, mean(out / f"{day}_lst.tif")) for day in days])}


def trend(data, out):
    """SciPy for each pixel of the first rows. The time that the other rows would take is reported as `spared`."""
    from scipy import stats

    paths = sorted(data.glob("*.tif"))
    years, stack = np.array(method.years_of(paths)), np.stack([read(path)[0] for path in paths])
    slope, p = np.empty((2, SAMPLED_ROWS, stack.shape[2]), "float32")
    began = time.perf_counter()
    for row, column in np.ndindex(slope.shape):
        values = stack[:, row, column].astype("float64")
        x, y = years[~np.isnan(values)], values[~np.isnan(values)]
        slope[row, column] = stats.theilslopes(y, x).slope
        test = stats.kendalltau(x, y, method="asymptotic")
        # SciPy makes no correction for continuity, so S is recovered from tau to make it.
        pairs, tied = len(y) * (len(y) - 1) / 2, np.unique_counts(y).counts
        score = abs(round(test.statistic * math.sqrt(pairs * (pairs - (tied * (tied - 1)).sum() / 2))))
        variance = (2 * pairs * (2 * len(y) + 5) - (tied * (tied - 1) * (2 * tied + 5)).sum()) / 18
        p[row, column] = math.erfc(max(score - 1, 0) / math.sqrt(2 * variance))
    spared = (time.perf_counter() - began) * (stack.shape[1] / SAMPLED_ROWS - 1)
    return {"value": write(out / "trend.tif", read(paths[0])[1], slope, p), "spared": spared}


def zones(data, _):
    from rasterstats import zonal_stats

    features = json.loads((data / "zones.geojson").read_text())["features"]
    return {"value": zonal_stats(features, data / "nir.tif", stats=list(method.ZONE_STATISTICS))}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))))

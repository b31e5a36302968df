"""Writes rasters into a folder and prints, as JSON, what NumPy and SciPy say of them."""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio
from scipy import ndimage

folder = Path(sys.argv[1])
rng = np.random.default_rng(2)
SQUARE = np.ones((3, 3), bool)
WEIGHTS = np.array([[1, 0, 2, 1, 0.5], [0, 3, 1, 1, 2], [4, 0, 1, 0, 1]])


def save(name, values):
    height, width = values.shape
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)}
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "lzw"}
    with rasterio.open(folder / name, "w", "GTiff", width, height, 1, dtype=values.dtype, **place, **tiles) as file:
        file.write(values, 1)
    return name


def holed(shape):
    return np.where(rng.random(shape) < 0.1, np.nan, rng.normal(300, 5, shape)).astype("float32")


def gi_star(x):
    valid = np.isfinite(x)
    x = x.astype("float64")
    n, mean, deviation = valid.sum(), np.nanmean(x), np.nanstd(x)

    def window(values, weights):
        return ndimage.correlate(np.where(valid, values, 0.0), weights, mode="constant")

    total, squares = window(1, WEIGHTS), window(1, WEIGHTS**2)
    z = (window(x, WEIGHTS) - mean * total) / (deviation * np.sqrt((n * squares - total**2) / (n - 1)))
    return np.where(valid, z, np.nan)


def objects(mask):
    eroded = ndimage.binary_erosion(mask, SQUARE, border_value=1)
    return ndimage.label(ndimage.binary_fill_holes(eroded), SQUARE)[1]


def flat(values):
    return [float(value) if np.isfinite(value) else None for value in values.ravel()]


cases = []
for index, shape in enumerate([(70, 53), (40, 1), (1, 40), (17, 33)]):
    stack = [holed(shape) for _ in range(5)]
    names = [save(f"image{index}_{layer}.tif", values) for layer, values in enumerate(stack)]
    arguments = {"image_path": names[0], "weight_matrix": WEIGHTS.tolist()}
    cases.append({"tool": "getis_ord_gi_star", "args": arguments, "raster": flat(gi_star(stack[0]))})
    cases.append({"tool": "calculate_tif_average", "args": {"file_list": names}, "raster": flat(np.nanmean(stack, 0))})
    pooled = np.nanpercentile(np.array(stack, "float64"), 31.7)
    arguments = {"image_path": names, "percentile": 31.7}
    cases.append({"tool": "get_percentile_value_from_image", "args": arguments, "value": pooled})

for index in range(60):
    # Dilated noise erodes back to fine detail: holes, islands in holes and corners that just touch.
    shape = rng.integers(1, 30 if index % 2 else 90, 2)
    seeds = rng.random(shape) < rng.uniform(0.05, 0.75)
    mask = ndimage.binary_dilation(np.kron(seeds, SQUARE) if index % 2 else seeds & (rng.random(shape) < 0.4), SQUARE)
    name = save(f"mask{index}.tif", mask.astype("uint8") * 255)
    cases.append({"tool": "count_skeleton_contours", "args": {"image_path": name}, "value": objects(mask)})

print(json.dumps(cases))

"""Writes the benchmark's inputs with GDAL, and compares rasters. Usage: data.py write DIR | same FILE FILE"""

import sys
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

PLACE = {"driver": "GTiff", "count": 1, "crs": "EPSG:32633", "transform": from_origin(500000, 5000000, 30, 30)}
SCENE_SIDE = 7800


def landscape(random, side):
    """Smooth variation from 0 to 1, as sums of waves."""
    axis = np.linspace(0, 1, side, dtype="float32")
    field = np.zeros((side, side), "float32")
    for cycles in (2, 7, 23, 61):
        x, y = (np.sin(2 * np.pi * (cycles * axis + random.random())).astype("float32") for _ in range(2))
        field += np.outer(y, x) / cycles**0.5
    return (field - field.min()) / (field.max() - field.min())


def write_series(folder, random):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(200):
        kelvin = 285 + 25 * landscape(random, 512) + random.normal(0, 0.5, (512, 512))
        kelvin[landscape(random, 512) > 0.8] = -9999
        profile = {**PLACE, "width": 512, "height": 512, "dtype": "float32", "nodata": -9999, "compress": "lzw"}
        with rasterio.open(folder / f"lst_{index:03}.tif", "w", **profile) as file:
            file.write(kelvin.astype("float32"), 1)


def write_scene(folder, random):
    leaf = landscape(random, SCENE_SIDE)
    # A Landsat scene is a tilted square in a frame of fill.
    rows, columns = np.ogrid[:SCENE_SIDE, :SCENE_SIDE]
    fill = (columns < 0.15 * (SCENE_SIDE - rows)) | (columns > SCENE_SIDE - 0.15 * rows)
    profile = {**PLACE, "width": SCENE_SIDE, "height": SCENE_SIDE, "dtype": "uint16", "nodata": 0}
    for name, bare, green in (("red", 1700, 400), ("nir", 2200, 4800)):
        stored = bare + (green - bare) * leaf + 60 * random.standard_normal(leaf.shape, dtype="float32")
        stored[fill] = 0
        with rasterio.open(folder / f"{name}.tif", "w", **profile, tiled=True, compress="deflate") as file:
            file.write(stored.astype("uint16"), 1)


def same(first, second):
    with rasterio.open(first) as a, rasterio.open(second) as b:
        same_grid = (a.crs, a.transform) == (b.crs, b.transform)
        return same_grid and np.allclose(a.read(1), b.read(1), rtol=0, atol=1e-6, equal_nan=True)


if __name__ == "__main__":
    if sys.argv[1] == "same":
        sys.exit(0 if same(*sys.argv[2:]) else 1)
    generator = np.random.default_rng(1)
    write_series(Path(sys.argv[2]) / "series", generator)
    write_scene(Path(sys.argv[2]), generator)

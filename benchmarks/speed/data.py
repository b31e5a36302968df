"""Writes the benchmarks' inputs with GDAL, and checks rasters.

Usage: data.py write SET DIR | same FILE FILE | is_median FILE DIR
"""

import json
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin
from rasterio.warp import transform

PLACE = {"driver": "GTiff", "count": 1, "crs": "EPSG:32633", "transform": from_origin(500000, 5000000, 30, 30)}
SCENE_SIDE = 7800
TILED = {"tiled": True, "compress": "deflate"}


def landscape(random, side):
    """Smooth variation from 0 to 1, as sums of waves."""
    axis = np.linspace(0, 1, side, dtype="float32")
    field = np.zeros((side, side), "float32")
    for cycles in (2, 7, 23, 61):
        x, y = (np.sin(2 * np.pi * (cycles * axis + random.random())).astype("float32") for _ in range(2))
        field += np.outer(y, x) / cycles**0.5
    return (field - field.min()) / (field.max() - field.min())


def noise(random, like):
    return random.standard_normal(like.shape, dtype="float32")


def save(path, values, dtype, scaling=None, **options):
    height, width = values.shape
    with rasterio.open(path, "w", **{**PLACE, **options}, width=width, height=height, dtype=dtype) as file:
        file.write(values.astype(dtype), 1)
        if scaling:
            file.scales, file.offsets = [scaling[0]], [scaling[1]]


def write_series(folder, random):
    for index in range(200):
        kelvin = 285 + 25 * landscape(random, 512) + random.normal(0, 0.5, (512, 512))
        kelvin[landscape(random, 512) > 0.8] = -9999
        save(folder / f"lst_{index:03}.tif", kelvin, "float32", nodata=-9999, compress="lzw")


def write_zones(path, random):
    """1,000 districts of 100 vertices that fill the scene without gaps: a grid, bent by waves."""
    across, down, steps = 40, 25, 25
    phases = random.random(2) * 2 * np.pi
    up, flat = np.arange(steps) / steps, np.zeros(steps)
    features = []
    for row, column in np.ndindex(down, across):
        x = (column + np.concatenate([up, flat + 1, 1 - up, flat, [0]])) / across
        y = (row + np.concatenate([flat, up, flat + 1, 1 - up, [0]])) / down
        x, y = x + 0.002 * np.sin(290 * y + phases[0]), y + 0.002 * np.sin(370 * x + phases[1])
        ring = np.transpose(PLACE["transform"] * ((0.005 + 0.99 * x) * SCENE_SIDE, (0.005 + 0.99 * y) * SCENE_SIDE))
        geometry = {"type": "Polygon", "coordinates": [ring.round(3).tolist()]}
        features.append({"type": "Feature", "properties": {}, "geometry": geometry})
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))


def write_scene(folder, random):
    leaf = landscape(random, SCENE_SIDE)
    # A Landsat scene is a tilted square in a frame of fill.
    rows, columns = np.ogrid[:SCENE_SIDE, :SCENE_SIDE]
    fill = (columns < 0.15 * (SCENE_SIDE - rows)) | (columns > SCENE_SIDE - 0.15 * rows)
    for name, bare, green in (("red", 1700, 400), ("nir", 2200, 4800)):
        stored = bare + (green - bare) * leaf + 60 * noise(random, leaf)
        stored[fill] = 0
        save(folder / f"{name}.tif", stored, "uint16", nodata=0, **TILED)
    write_zones(folder / "zones.geojson", random)


def write_year(folder, random):
    leaf = landscape(random, 2000)
    for index in range(24):
        day = date(2024, 1, 5) + timedelta(15 * index)
        warmth = np.sin(np.pi * index / 24) ** 2
        cover = leaf * (0.4 + 0.6 * warmth)
        cloud = landscape(random, 2000) > 0.68
        kelvin = np.where(cloud, 255, 278 + 28 * warmth - 8 * cover) + 0.3 * noise(random, leaf)
        save(folder / f"{day}_BT10.tif", kelvin, "float32", nodata=np.nan, **TILED)
        save(folder / f"{day}_QA_PIXEL.tif", np.where(cloud, 22280, 21824), "uint16", **TILED)
        for name, bare, green in (("red", 0.17, 0.04), ("nir", 0.22, 0.48)):
            stored = (bare + (green - bare) * cover + 0.2) / 2.75e-5 + 60 * noise(random, leaf)
            save(folder / f"{day}_{name}.tif", stored, "uint16", (2.75e-5, -0.2), nodata=0, predictor=2, **TILED)


def write_stack(folder, random):
    level, change = 0.2 + 0.5 * landscape(random, 512), 0.04 * (landscape(random, 512) - 0.5)
    for index in range(46):
        index_values = level + change * index / 8 + 0.03 * noise(random, level)
        index_values[random.random(level.shape) < 0.05] = np.nan
        day = date(2018, 1, 1) + timedelta(48 * index)
        save(folder / f"ndvi_{day}.tif", index_values, "float32", nodata=np.nan, compress="deflate")


def write_zones_apart(folder, random):
    """50 scenes of one place on the meridian 18° E, half in each UTM zone, each a little shifted."""
    leaf = landscape(random, 2000)
    for index in range(50):
        epsg, west = ((32633, 690_000), (32634, 245_000))[index % 2]
        x, y = 30 * random.integers(0, 100, 2)
        place = {"crs": f"EPSG:{epsg}", "transform": from_origin(west + x, 5_000_000 + y, 30, 30)}
        stored = 2000 + 5000 * leaf + 300 * noise(random, leaf)
        stored[landscape(random, 2000) > 0.68] = -9999
        day = date(2024, 1, 1) + timedelta(7 * index)
        save(folder / f"ndvi_{day}.tif", stored, "int16", (1e-4, 0), nodata=-9999, **TILED, **place)


def write_growth(folder, random):
    """One scene and ten times its pixels, in tiles and as single strips."""
    for size, side in (("small", 5000), ("large", 15812)):
        stored = np.resize((2200 + 60 * random.standard_normal(9_999_991)).astype("uint16"), (side, side))
        save(folder / f"tiles_{size}.tif", stored, "uint16", nodata=0, **TILED, zlevel=1)
        for codec in ("none", "deflate", "lzw"):
            options = {"nodata": 0, "compress": codec, "blockysize": side, "zlevel": 1}
            save(folder / f"{codec}_{size}.tif", stored, "uint16", **options)


def same(ours, theirs):
    """A peer may hold only the first rows."""
    with rasterio.open(ours) as a, rasterio.open(theirs) as b:
        same_grid = (a.crs, a.transform, a.count, a.width) == (b.crs, b.transform, b.count, b.width)
        return same_grid and np.allclose(a.read()[:, : b.height], b.read(), rtol=0, atol=1e-6, equal_nan=True)


def is_median(composite, folder):
    """At 500 pixels, from the scenes' own. A centre within rounding of a pixel's edge may take its neighbour."""
    with rasterio.open(composite) as file:
        values = file.read(1)
        rows, columns = np.random.default_rng(1).permutation(np.argwhere(~np.isnan(values)))[:500].T
        crs, places = file.crs, file.xy(rows, columns)
    samples = []
    for path in Path(folder).glob("*.tif"):
        with rasterio.open(path) as scene:
            stored = np.array([value[0] for value in scene.sample(zip(*transform(crs, scene.crs, *places)))])
            samples.append(np.where(stored == scene.nodata, np.nan, stored * 1e-4))
    return np.isclose(values[rows, columns], np.nanmedian(samples, axis=0), rtol=0, atol=1e-6).mean() > 0.98


if __name__ == "__main__":
    if sys.argv[1] != "write":
        sys.exit(0 if globals()[sys.argv[1]](*sys.argv[2:]) else 1)
    globals()[f"write_{sys.argv[2]}"](Path(sys.argv[3]), np.random.default_rng(1))

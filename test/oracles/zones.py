"""Writes rasters and zones into a folder, and prints what GDAL, NumPy and SciPy make of them."""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio
from rasterio import features, warp
from rasterio.enums import Resampling
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from scipy import ndimage

folder = Path(sys.argv[1])
random = np.random.default_rng(7)
UTM, ORIGIN = "EPSG:32633", Affine(30, 0, 500000, 0, -30, 5400000)
SINUSOIDAL = "+proj=sinu +R=6371007.181 +units=m"


def write(name, values, crs=UTM, transform=ORIGIN, nodata=None):
    height, width = values.shape
    shape = {"width": width, "height": height, "count": 1, "dtype": values.dtype}
    with rasterio.open(folder / name, "w", crs=crs, transform=transform, nodata=nodata, **shape) as file:
        file.write(values, 1)


def listed(values):
    return [None if np.isnan(value) else float(value) for value in values.ravel()]


def star(x, y, radius):
    angles = (np.arange(9) + random.random(9)) * 2 * np.pi / 9
    points = np.array([x, y]) + (radius * random.uniform(0.5, 1, 9) * [np.cos(angles), np.sin(angles)]).T
    return [ORIGIN * tuple(point) for point in [*points, points[0]]]


def box(left, top, right, bottom):
    return [ORIGIN * point for point in [(left, top), (left, bottom), (right, bottom), (right, top), (left, top)]]


image = random.normal(300, 5, (60, 70))
image[random.random(image.shape) < 0.05] = np.nan
write("image.tif", image, nodata=np.nan)


def zonal():
    places = random.uniform(-3, 70, (40, 2))
    loose = [[[star(x, y, 12), star(x, y, 4)], [star(x + 25, y, random.uniform(0.3, 6))]] for x, y in places]
    exact = [[[box(2, 3, 20, 9)]], [[box(2.5, 3.5, 20.5, 19.5), box(5.5, 6.5, 9.5, 12.5)]], [[box(1, 1, 9, 9)[::-1]]]]
    cases = []
    for name, crs, zones in [("utm", UTM, loose + exact), ("lonlat", "EPSG:4326", loose), ("laea", "EPSG:3035", loose)]:
        shapes = [{"type": "MultiPolygon", "coordinates": zone} for zone in zones]
        collection = {
            "type": "FeatureCollection",
            "crs": {"type": "name", "properties": {"name": crs}},
            "features": [{"type": "Feature", "geometry": warp.transform_geom(UTM, crs, shape)} for shape in shapes],
        }
        (folder / f"{name}.geojson").write_text(json.dumps(collection))
        for touched in (False, True):
            masks = [features.geometry_mask([shape], image.shape, ORIGIN, touched, invert=True) for shape in shapes]
            pixels = [image[mask & ~np.isnan(image)] for mask in masks]
            rows = [[p.size, p.mean(), p.min(), p.max(), p.std()] if p.size else [0] + [None] * 4 for p in pixels]
            cases.append({"zones": f"{name}.geojson", "all_touched": touched, "rows": rows})
    return cases


def warps():
    cases = []
    for crs, method, side in [
        ("EPSG:4326", "nearest", 0.0003),
        (SINUSOIDAL, "nearest", 25),
        ("EPSG:32632", "bilinear", 14),
        (UTM, "bilinear", 75),
        (UTM, "average", 100),
    ]:
        west, south, east, north = warp.transform_bounds(UTM, crs, 500000, 5398200, 502100, 5400000)
        width, height = int((east - west) / side), int((north - south) / side)
        transform = Affine(side, 0, west, 0, -side, north)
        grid = {"crs": crs, "transform": transform, "width": width, "height": height}
        name = f"grid{len(cases)}.tif"
        write(name, np.zeros((height, width), "uint8"), crs, transform)
        with (
            rasterio.open(folder / "image.tif") as source,
            WarpedVRT(source, resampling=Resampling[method], tolerance=1e-9, **grid) as warped,
        ):
            cases.append({"reference": name, "resampling": method, "values": listed(warped.read(1))})
    return cases


def systems():
    places = {
        27700: (-1.5, 52.5), 31467: (9.2, 50.5), 28992: (5.2, 52.1), 2056: (8.2, 46.9), 21781: (8.2, 46.9),
        31256: (16.3, 48.2), 31370: (4.4, 50.8), 29902: (-7, 53), 29903: (-7, 53), 3003: (10, 44),
        27572: (2.5, 47), 2100: (23.7, 38), 23700: (19, 47.5), 23031: (2, 49), 28407: (38, 55.5),
        26714: (-98, 38), 29193: (-46, -23), 30169: (139.7, 35.7), 20255: (146, -36), 27200: (175, -40),
        21037: (37, -3), 2039: (35, 31.5), 3405: (106, 16), 7374: (53, 19),
        2263: (-74, 40.7), 3857: (13, 52), 3035: (13, 52), 3413: (-40, 75), 5070: (-100, 40),
    }  # fmt: skip
    cases = []
    for code, place in places.items():
        crs = rasterio.CRS.from_epsg(code)
        (x,), (y,) = warp.transform("EPSG:4326", crs, [place[0]], [place[1]])
        cases.append({"code": code, "esri": crs.to_wkt(version="WKT1_ESRI"), "place": place, "projected": [x, y]})
    return cases


def regions():
    classes = (ndimage.gaussian_filter(random.normal(size=(60, 70)), 1) > 0).astype("uint8")
    write("mask.tif", classes)
    outlines = features.shapes(classes, transform=ORIGIN)
    return {
        "sieved": [listed(features.sieve(classes, 12, connectivity=reach)) for reach in (4, 8)],
        "labels": [listed(ndimage.label(classes, ndimage.generate_binary_structure(2, rank))[0]) for rank in (1, 2)],
        "rings": sorted(len(shape["coordinates"]) for shape, _ in outlines),
    }


def focal():
    statistics = {"mean": np.nanmean, "median": np.nanmedian, "std": np.nanstd, "max": np.nanmax}
    write("small.tif", small := image[:20, :20], nodata=np.nan)
    return {
        name: listed(ndimage.generic_filter(small, statistic, 3, mode="constant", cval=np.nan) + 0 * small)
        for name, statistic in statistics.items()
    }


with rasterio.open(folder / "image.tif") as source:
    t, *size = warp.calculate_default_transform(UTM, "EPSG:4326", 70, 60, *source.bounds)
answers = {"zonal": zonal(), "warps": warps(), "systems": systems(), "regions": regions(), "focal": focal()}
print(json.dumps({**answers, "default_grid": [*size, *t.to_gdal()]}))

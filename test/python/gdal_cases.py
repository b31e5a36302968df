"""GDAL as an independent writer and reader. Usage: gdal_cases.py write DIR | read FILE...; it prints JSON."""

import itertools
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine
from rasterio.warp import transform

warnings.simplefilter("ignore")
NORTH_UP = Affine(30, 0, 500000, 0, -30, 4400000)
EXTENSIONS = {"GTiff": "tif", "PNG": "png", "JPEG": "jpg"}
SYSTEMS = [
    "EPSG:4326",
    "EPSG:2263",
    "EPSG:3413",
    "ESRI:54009",
    "+proj=sinu +R=6371007.181",
    "+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +datum=NAD83 +units=us-ft",
    "+proj=longlat +R=6367470",
]


def cases():
    types = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float32", "float64"]
    layouts = itertools.cycle(
        [
            {"tiled": True, "blockxsize": 32, "blockysize": 48},
            {"blockysize": 7, "interleave": "band", "endianness": "big"},
            {"blockysize": 1000, "bigtiff": "yes"},
            {"tiled": True, "blockxsize": 16, "blockysize": 16, "interleave": "band", "endianness": "big"},
            {"blockysize": 1, "count": 1},
        ]
    )
    codecs = [("none", 1), ("packbits", 1), ("lzw", 1), ("lzw", 2), ("deflate", 2), ("zstd", 2), ("lerc_zstd", 1)]
    for dtype, (compress, predictor) in itertools.product(types, codecs):
        if (dtype, compress) != ("int64", "lerc_zstd"):
            yield {"dtype": dtype, "compress": compress, "predictor": predictor, **next(layouts)}
    for dtype, compress in itertools.product(["float32", "float64"], ["lzw", "deflate"]):
        yield {"dtype": dtype, "compress": compress, "predictor": 3, **next(layouts), "endianness": "little"}
    for dtype, nbits in [("uint8", 1), ("uint8", 4), ("uint16", 12), ("uint32", 24), ("float32", 16)]:
        yield {"dtype": dtype, "nbits": nbits, "compress": "lzw"}
    for count in (1, 3, 4):
        yield {"dtype": "uint8", "compress": "jpeg", "count": count, "jpeg_quality": 100}
    for dtype, count in itertools.product(["uint8", "uint16"], [1, 2, 3, 4]):
        yield {"driver": "PNG", "dtype": dtype, "count": count}
    yield {"driver": "PNG", "dtype": "uint8", "count": 1, "nbits": 1}
    yield {"driver": "PNG", "dtype": "uint8", "count": 1, "nodata": 3, "crs": SYSTEMS[4]}
    yield {"driver": "JPEG", "dtype": "uint8", "count": 1}
    yield {"dtype": "uint8", "compress": "lzw", "count": 1, "width": 1500, "height": 1500, "blockysize": 1500}
    yield {"dtype": "int16", "count": 1, "width": 700, "height": 600, "blockysize": 600, "nodata": -5}
    for crs in SYSTEMS:
        place = Affine(0.1, 0.01, 10, 0.02, 0.1, 40) if rasterio.CRS.from_user_input(crs).is_geographic else NORTH_UP
        yield {"dtype": "float32", "count": 1, "crs": crs, "transform": place, "nodata": 3}


def write(folder):
    random = np.random.default_rng(1)
    for index, case in enumerate(cases()):
        profile = {"driver": "GTiff", "width": 83, "height": 61, "count": 3, "crs": "EPSG:32633", "transform": NORTH_UP}
        profile.update(case)
        shape = (profile["count"], profile["height"], profile["width"])
        top = min(2 ** case.get("nbits", 11), 250 if profile["dtype"].endswith("8") else 2000)
        values = random.integers(0, top, shape) - (0 if profile["dtype"].startswith("u") else top // 2)
        values[:, shape[1] // 2 :] = values[:, :1, :1]
        path = Path(folder) / f"{index}.{EXTENSIONS[profile['driver']]}"
        with rasterio.open(path, "w", **profile) as file:
            file.write(values.astype(profile["dtype"]))
        yield {"case": str(case), **read(path)}


def read(path):
    with rasterio.open(path) as file:
        values = np.where(file.read_masks() > 0, file.read().astype("float64"), np.nan)
        # Weights by position, so that a misplaced pixel shows.
        weights = np.arange(file.width * file.height).reshape(file.height, file.width) % 97 + 1
        corner = transform(
            file.crs, file.crs if file.crs.is_geographic else "EPSG:4326", [file.transform.c], [file.transform.f]
        )
        return {
            "path": str(path),
            "crs": file.crs.to_proj4(),
            "corner": [corner[0][0], corner[1][0]],
            "geotransform": file.transform.to_gdal(),
            "nodata": str(file.nodata),
            "units": file.units,
            "tiled": file.block_shapes[0][1] % 16 == 0,
            "valid": [int(np.isfinite(band).sum()) for band in values],
            "checksums": [float(np.nansum(band * weights)) for band in values],
        }


if __name__ == "__main__":
    print(json.dumps(list(write(sys.argv[2]) if sys.argv[1] == "write" else map(read, sys.argv[2:]))))

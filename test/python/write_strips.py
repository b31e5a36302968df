"""Writes the same pixels raw and as TIFFs of long strips, and prints their paths. Usage: write_strips.py DIR"""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio

WIDTH, HEIGHT = 1501, 1900
CASES = [
    ("uint16", 1, {"compress": "none"}),
    ("uint16", 1, {"compress": "deflate", "predictor": 2}),
    ("uint16", 1, {"compress": "lzw", "endianness": "big"}),
    ("uint8", 3, {"compress": "lzw", "predictor": 2, "interleave": "pixel"}),
    ("uint8", 2, {"compress": "deflate", "predictor": 2, "interleave": "band"}),
    ("int32", 1, {"compress": "deflate", "predictor": 2, "blockysize": 700}),
    ("float32", 2, {"compress": "deflate", "predictor": 3, "interleave": "pixel"}),
    ("float64", 1, {"compress": "lzw"}),
]

folder, random, written = Path(sys.argv[1]), np.random.default_rng(5), []
for index, (dtype, count, options) in enumerate(CASES):
    pixels = random.normal(100, 9, (count, HEIGHT, WIDTH)).astype(dtype)
    # Constant rows make the longest matches, and LZW's longest runs between clears.
    pixels[:, 300:1200] = 7
    path = folder / f"{index}.tif"
    profile = {"width": WIDTH, "height": HEIGHT, "count": count, "dtype": dtype, "blockysize": HEIGHT, "zlevel": 1}
    with rasterio.open(path, "w", transform=rasterio.Affine.scale(2, -2), **{**profile, **options}) as file:
        file.write(pixels)
    pixels.tofile(f"{path}.raw")
    written.append(str(path))
print(json.dumps(written))

"""Prints what GDAL finds in Cloud Optimized GeoTIFFs: their structure, and the pixels of each level."""

import json
import sys

import rasterio


def level(path, **options):
    with rasterio.open(path, **options) as file:
        blocks = [f"BLOCK_OFFSET_{column}_{row}" for (row, column), _ in file.block_windows(1)]
        pixels = file.read(masked=True).astype("float64")
        return {
            "directory": int(file.get_tag_item("IFD_OFFSET", "TIFF", 1)),
            "blocks": [int(file.get_tag_item(block, "TIFF", 1)) for block in blocks],
            "sums": pixels.sum(axis=(1, 2)).tolist(),
            "valid": int(pixels[0].count()),
            "corner": pixels[0, 0, :2].tolist(),
        }


def describe(path):
    with rasterio.open(path) as file:
        return {
            "structure": file.tags(ns="IMAGE_STRUCTURE"),
            "epsg": file.crs.to_epsg(),
            "geotransform": file.get_transform(),
            "scaling": [file.scales[0], file.offsets[0]],
            "levels": [level(path), *(level(path, overview_level=n) for n in range(len(file.overviews(1))))],
        }


print(json.dumps([describe(path) for path in sys.argv[1:]]))

"""Single tools, each with the peer that a Python user would reach for. tool_peers.py has the peers."""

from typing import NamedTuple


class ToolJob(NamedTuple):
    title: str
    peer: str
    inputs: str
    files: str
    tool: str
    args: dict
    """Files with ten times the pixels or dates."""
    larger: str = ""
    path_argument: str = "raster_path"


def focal(statistic, files, larger):
    args = {"statistic": statistic, "size": 31}
    return ToolJob(f"Focal {statistic} of 31 x 31", "SciPy", "floats", files, "focal_filter", args, larger)


def composite(title, peer, inputs, files, statistic, larger=""):
    return ToolJob(title, peer, inputs, files, "temporal_composite", {"statistic": statistic}, larger, "stack")


def jpeg2000(tile):
    title = f"Mean of JPEG 2000 in tiles of {tile}"
    return ToolJob(title, "GDAL", "jpeg2000", f"{tile}.jp2", "calc_batch_image_mean", {}, "", "file_list")


BREAKS = [0.3, 0.5, 0.7]

TOOL_JOBS = {
    "netcdf_flat": composite("Mean composite, a chunk a step", "netCDF4", "netcdf", "flat.nc", "mean"),
    "netcdf_deep": composite("Mean composite, chunks of 365 steps", "netCDF4", "netcdf", "deep.nc", "mean"),
    "median_composite": composite("Median composite of 46 dates", "NumPy", "dates", "x_2000-*.tif", "median", "*.tif"),
    "mosaic": ToolJob("Mosaic of 1,024 tiles", "rasterio", "tiles", "*.tif", "mosaic_rasters", {}, "", "raster_paths"),
    "focal_mean": focal("mean", "2500.tif", "7900.tif"),
    "focal_max": focal("max", "2500.tif", "7900.tif"),
    "focal_median": focal("median", "1000.tif", ""),
    "jpeg2000_640": jpeg2000(640),
    "jpeg2000_1024": jpeg2000(1024),
    "components": ToolJob("Connected components", "SciPy", "masks", "2500.tif", "connected_components", {}, "7900.tif"),
    "sieve": ToolJob("Sieve", "GDAL", "masks", "2500.tif", "sieve", {"min_pixels": 8}, "7900.tif"),
    "polygonize": ToolJob("Polygonize", "GDAL", "masks", "1000.tif", "polygonize", {"values": [1]}),
    "reproject": ToolJob(
        "Bilinear reprojection",
        "rasterio",
        "floats",
        "2500.tif",
        "reproject_raster",
        {"crs": "EPSG:32634", "resolution": 30, "resampling": "bilinear"},
        "7900.tif",
    ),
    "reclassify": ToolJob("Reclassify", "NumPy", "floats", "2500.tif", "reclassify", {"breaks": BREAKS}, "7900.tif"),
}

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
    """The field of our value that the peer computes."""
    field: str = ""
    """Its inputs are in KIT_inputs.py, and its peer in KIT_peers.py."""
    kit: str = "tool"


def focal(statistic, files, larger):
    args = {"statistic": statistic, "size": 31}
    return ToolJob(f"Focal {statistic} of 31 x 31", "SciPy", "floats", files, "focal_filter", args, larger)


def composite(title, peer, inputs, files, statistic, larger=""):
    return ToolJob(title, peer, inputs, files, "temporal_composite", {"statistic": statistic}, larger, "stack")


def jpeg2000(tile):
    title = f"Mean of JPEG 2000 in tiles of {tile}"
    return ToolJob(title, "GDAL", "jpeg2000", f"{tile}.jp2", "calc_batch_image_mean", {}, "", "file_list")


def on_floats(title, peer, tool, path_argument="raster_path", field="", **args):
    return ToolJob(title, peer, "floats", "2500.tif", tool, args, "7900.tif", path_argument, field)


def on_mask(title, peer, tool, path_argument="raster_path", field="", **args):
    return ToolJob(title, peer, "masks", "2500.tif", tool, args, "7900.tif", path_argument, field)


CLIP = [506000, 4931000, 566000, 4991000]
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
    "components": on_mask("Connected components", "SciPy", "connected_components", field="path"),
    "sieve": on_mask("Sieve", "GDAL", "sieve", min_pixels=8),
    "polygonize": ToolJob("Polygonize", "GDAL", "masks", "1000.tif", "polygonize", {"values": [1]}),
    "reproject": on_floats(
        "Bilinear reprojection", "rasterio", "reproject_raster", crs="EPSG:32634", resolution=30, resampling="bilinear"
    ),
    "many_files": ToolJob(
        "Means of 2,000 small files", "rasterio", "many", "2000/*.tif", "time_series", {}, "20000/*.tif", "stack"
    ),
    "reclassify": on_floats("Reclassify", "NumPy", "reclassify", breaks=BREAKS),
    "skewness": on_floats("Skewness", "SciPy", "calc_batch_image_skewness", "file_list"),
    "percentile": on_floats("Percentile", "NumPy", "get_percentile_value_from_image", "image_path", percentile=90),
    "share": on_floats("Share above a threshold", "NumPy", "calculate_threshold_ratio", "image_paths", threshold=0.5),
    "threshold": on_floats("Threshold mask", "NumPy", "threshold_segmentation", "input_image_path", threshold=0.5),
    "otsu": on_floats("Otsu's threshold", "NumPy", "otsu_threshold", field="threshold"),
    "slope": on_floats("Slope", "SciPy", "terrain_slope", "dem_path"),
    "speckle": on_floats("Lee filter", "SciPy", "speckle_filter"),
    "hotspots": on_floats("Getis-Ord Gi*", "SciPy", "getis_ord_gi_star", "image_path", weight_matrix=[[1] * 5] * 5),
    "clip": on_floats("Clip to a box", "rasterio", "clip_raster", bbox=CLIP)._replace(larger=""),
    "cog": on_floats("Cloud Optimized GeoTIFF", "GDAL", "export_cog"),
    "class_areas": on_mask("Areas of classes", "NumPy", "class_areas", field="pixels"),
    "series": ToolJob("Series of 46 means", "NumPy", "dates", "x_2000-*.tif", "time_series", {}, "*.tif", "stack"),
    "average": ToolJob(
        "Average of 46 rasters", "NumPy", "dates", "x_2000-*.tif", "calculate_tif_average", {}, "*.tif", "file_list"
    ),
}

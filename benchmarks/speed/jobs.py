"""The jobs as tool calls, and what it means for a peer's result to agree with ours."""

import math
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

import method
from harness import HERE


class Job(NamedTuple):
    title: str
    inputs: str
    """The files that it must decode."""
    reads: str
    calls: list
    """Takes the value of each of our calls, the peer's value and the peer's name."""
    agrees: Callable
    peers: tuple = ("plain", "tuned")


def call(tool, name=None, **args):
    return {"tool": tool, "id": name, "args": args}


def close(ours, theirs, tolerance):
    return len(ours) == len(theirs) and all(math.isclose(a, b, rel_tol=tolerance) for a, b in zip(ours, theirs))


def same_numbers(values, theirs, _):
    return close(values[0], theirs, 1e-9)


def same_raster(values, theirs, _):
    ours = values[0][0] if isinstance(values[0], list) else values[0]
    return subprocess.run([sys.executable, HERE / "data.py", "same", ours, theirs], check=False).returncode == 0


def same_seasons(values, theirs, _):
    # The peers compute in float32.
    return close(values[-4:], theirs, 1e-6)


def same_series(values, theirs, _):
    return close(values[0], theirs, 1e-6)


def same_zones(values, theirs, peer):
    if peer == "plain":
        pairs = [(a, b) for a, b in zip(values[0], theirs, strict=True) if a["count"] or b["count"]]
        names, tolerance = method.ZONE_STATISTICS, 1e-9
    else:
        # Shares of pixels against centres of pixels: the edge must be a small part of the zone.
        pairs = [(a, b) for a, b in zip(values[0], theirs, strict=True) if a["count"] > 10_000]
        names, tolerance = ("count", "mean", "std", "sum"), 5e-3
    return len(pairs) > 800 and all(close([a[n] for n in names], [b[n] for n in names], tolerance) for a, b in pairs)


SEASON_CALLS = [
    call("apply_cloud_mask", "clear", sr_band_path="*_BT10.tif", qa_pixel_path="*_QA_PIXEL.tif"),
    call("lst_single_channel", "lst", bt_path="$clear", red_path="*_red.tif", nir_path="*_nir.tif"),
    *(call("find_files", name, pattern="$lst", season=name) for name in method.SEASONS),
    *(call("calc_batch_image_mean", f"{name}_means", file_list=f"${name}") for name in method.SEASONS),
    *(call("mean", x=f"${name}_means") for name in method.SEASONS),
]
NDVI_CALL = call("calculate_batch_ndvi", input_nir_paths=["nir.tif"], input_red_paths=["red.tif"])
MEDIAN_CALL = call("calc_batch_image_median", file_list=["nir.tif"])
MEANS_CALL = call("calc_batch_image_mean", file_list="*.tif")
ZONES_CALL = call("zonal_statistics", raster_path="nir.tif", zones_path="zones.geojson")
QUERY_CALL = call("query", expression='lst(method="single_channel").mean(space).mean(season)')
COMPOSITE_CALL = call("query", expression="ndvi.median(time)", output_path="median.tif")

JOBS = {
    "means": Job("(a) mean of 200 LZW files", "series", "*.tif", [MEANS_CALL], same_numbers),
    "ndvi": Job("(b) NDVI of a full scene", "scene", "*.tif", [NDVI_CALL], same_raster),
    "median": Job("(c) exact median of a full scene", "scene", "nir.tif", [MEDIAN_CALL], same_numbers),
    "seasons": Job("(d) cloud mask, LST and seasonal means", "year", "*.tif", SEASON_CALLS, same_seasons),
    "trend": Job("(e) Sen slope and Mann-Kendall", "stack", "*.tif", [call("pixel_trend", stack="*.tif")], same_raster),
    "zones": Job("(f) statistics of 1,000 zones", "scene", "nir.tif", [ZONES_CALL], same_zones),
    "query": Job("(d) as one query", "year", "*.tif", [QUERY_CALL], same_series, ("lazy", "tuned")),
}

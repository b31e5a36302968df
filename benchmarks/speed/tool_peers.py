"""The peers of tool_jobs.py. Usage: tool_peers.py run JOB DATA OUT | agrees JOB OUR_VALUE THEIR_VALUE

Each peer imports only what it needs, and writes as we do: floats uncompressed, and integers deflated.
"""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio
from tool_jobs import BREAKS, TOOL_JOBS, ToolJob

HALO = 15
MOVING_WINDOWS = ("focal_filter", "speckle_filter", "terrain_slope", "getis_ord_gi_star")
# Relative and absolute. These peers work in float32; our slope is of true distances; Otsu's bins may differ by one.
TOLERANCES = {
    "speckle_filter": (1e-3, 1e-4),
    "getis_ord_gi_star": (1e-4, 1e-4),
    "terrain_slope": (2e-3, 1e-5),
    "otsu_threshold": (0, 0.01),
}


def read(path):
    with rasterio.open(path) as file:
        return file.read(1), {"crs": file.crs, "transform": file.transform}


def write(out, values, place):
    height, width = values.shape
    codec = {} if values.dtype.kind == "f" else {"compress": "deflate", "zlevel": 1}
    shape = {"width": width, "height": height, "count": 1, "dtype": values.dtype, "tiled": True}
    with rasterio.open(out / "result.tif", "w", driver="GTiff", **shape, **place, **codec) as file:
        file.write(values, 1)
    return str(out / "result.tif")


def netcdf_mean(paths, out):
    import netCDF4

    with netCDF4.Dataset(paths[0]) as file:
        mean = file["t2m"][:].mean(axis=0, dtype="float64")
    return write(out, mean.filled(np.nan).astype("float32"), {"transform": rasterio.Affine(0.1, 0, 0, 0, -0.1, 0)})


def temporal_composite(job, paths, out):
    if job.inputs == "netcdf":
        return netcdf_mean(paths, out)
    # Without gaps np.median serves, which is several times faster than np.nanmedian.
    dates = [read(path) for path in paths]
    return write(out, np.median([values for values, _ in dates], axis=0).astype("float32"), dates[0][1])


def mosaic_rasters(_, paths, out):
    from rasterio.merge import merge

    values, transform = merge(paths)
    return write(out, values[0], {**read(paths[0])[1], "transform": transform})


def focal_filter(job, paths, out):
    from scipy import ndimage

    filters = {"mean": ndimage.uniform_filter, "max": ndimage.maximum_filter, "median": ndimage.median_filter}
    values, place = read(paths[0])
    return write(out, filters[job.args["statistic"]](values, job.args["size"]), place)


def calc_batch_image_mean(_, paths, __):
    return read(paths[0])[0].mean(dtype="float64")


def connected_components(_, paths, out):
    from scipy import ndimage

    values, place = read(paths[0])
    labels, _ = ndimage.label(values)
    np.bincount(labels.ravel())
    return write(out, labels, place)


def sieve(job, paths, out):
    from rasterio import features

    values, place = read(paths[0])
    return write(out, features.sieve(values, job.args["min_pixels"]), place)


def polygonize(_, paths, out):
    from rasterio.features import shapes
    from rasterio.warp import transform_geom

    values, place = read(paths[0])
    outlines = [shape for shape, _ in shapes(values, values == 1, transform=place["transform"])]
    placed = transform_geom(place["crs"], "EPSG:4326", outlines, precision=9)
    features = [{"type": "Feature", "properties": {"value": 1}, "geometry": shape} for shape in placed]
    (out / "result.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return str(out / "result.geojson")


def reproject_raster(job, paths, out):
    from rasterio.warp import Resampling, reproject

    values, place = read(paths[0])
    source = {"src_transform": place["transform"], "src_crs": place["crs"], "src_nodata": np.nan}
    target = {"dst_crs": job.args["crs"], "dst_resolution": job.args["resolution"], "dst_nodata": np.nan}
    warped, transform = reproject(values, **source, **target, resampling=Resampling.bilinear)
    return write(out, warped.squeeze(), {"crs": job.args["crs"], "transform": transform})


def reclassify(_, paths, out):
    values, place = read(paths[0])
    return write(out, (np.digitize(values, np.float32(BREAKS)) + 1).astype("uint8"), place)


def time_series(_, paths, __):
    return [read(path)[0].mean(dtype="float64") for path in paths]


def calculate_tif_average(_, paths, out):
    total = sum(read(path)[0].astype("float32") for path in paths)
    return write(out, total / len(paths), read(paths[0])[1])


def calc_batch_image_skewness(_, paths, __):
    from scipy.stats import skew

    return skew(read(paths[0])[0].astype("float64"), axis=None, bias=False)


def get_percentile_value_from_image(job, paths, _):
    return float(np.percentile(read(paths[0])[0], job.args["percentile"]))


def calculate_threshold_ratio(job, paths, _):
    values = read(paths[0])[0]
    return 100 * np.count_nonzero(values > job.args["threshold"]) / np.count_nonzero(~np.isnan(values))


def threshold_segmentation(job, paths, out):
    values, place = read(paths[0])
    return write(out, (values > job.args["threshold"]) * np.uint8(255), place)


def otsu_threshold(_, paths, __):
    counts, edges = np.histogram(read(paths[0])[0], 256)
    centres = (edges[:-1] + edges[1:]).astype("float64") / 2
    share, part = (np.cumsum(each)[:-1] / counts.sum() for each in (counts, counts * centres))
    between = (np.average(centres, weights=counts) * share - part) ** 2 / (share * (1 - share))
    return centres[between.argmax()]


def terrain_slope(_, paths, out):
    from scipy import ndimage

    values, place = read(paths[0])
    rise = np.hypot(ndimage.sobel(values, 0), ndimage.sobel(values, 1)) / (8 * place["transform"].a)
    return write(out, np.degrees(np.arctan(rise)), place)


def speckle_filter(_, paths, out):
    from scipy.ndimage import uniform_filter

    values, place = read(paths[0])
    mean = uniform_filter(values, 5)
    variance = uniform_filter(values * values, 5) - mean * mean
    return write(out, mean + np.maximum(0, 1 - mean * mean / 4.4 / variance) * (values - mean), place)


def getis_ord_gi_star(job, paths, out):
    from scipy.ndimage import correlate

    (values, place), weights = read(paths[0]), np.float64(job.args["weight_matrix"])
    n, total = values.size, weights.sum()
    spread = values.std(dtype="float64") * np.sqrt((n * (weights**2).sum() - total**2) / (n - 1))
    scores = (correlate(values, weights) - float(values.mean(dtype="float64") * total)) / float(spread)
    return write(out, scores, place)


def clip_raster(job, paths, out):
    with rasterio.open(paths[0]) as file:
        window = file.window(*job.args["bbox"])
        return write(out, file.read(1, window=window), {"crs": file.crs, "transform": file.window_transform(window)})


def export_cog(_, paths, out):
    from rasterio.shutil import copy

    copy(paths[0], out / "result.tif", driver="COG", compress="deflate", predictor="yes", resampling="average")
    return str(out / "result.tif")


def class_areas(_, paths, __):
    return np.bincount(read(paths[0])[0].ravel()).tolist()


def agrees(job: ToolJob, ours, theirs):
    ours = [each[job.field] if job.field else each for each in (ours if isinstance(ours, list) else [ours])]
    relative, absolute = TOLERANCES.get(job.tool, (1e-6, 1e-6))
    if not isinstance(theirs, str):
        return np.allclose(ours, theirs, relative, absolute)
    (ours,) = ours
    if job.tool == "polygonize":
        files = [json.loads(Path(path).read_text())["features"] for path in (ours, theirs)]
        a, b = (sorted(len(feature["geometry"]["coordinates"]) for feature in features) for features in files)
        return a == b
    a, b = read(ours)[0], read(theirs)[0]
    if job.tool == "reproject_raster":
        # The two grids are not laid alike, so the pixels differ while their distribution does not.
        return np.allclose(*(np.nanpercentile(values, [1, 25, 50, 75, 99]) for values in (a, b)), atol=2e-3)
    # SciPy mirrors the image at its edges, where we take the pixels that there are.
    inner = np.s_[HALO:-HALO, HALO:-HALO] if job.tool in MOVING_WINDOWS else np.s_[:]
    # GDAL settles a tie between neighbours of one size in its own order.
    return np.isclose(a[inner], b[inner], relative, absolute).mean() >= (0.9999 if job.tool == "sieve" else 1)


def main(jobs, peers):
    """`peers` has a function for each job's tool, and `agrees`."""
    command, name, first, second = sys.argv[1:]
    job = jobs[name]
    if command == "agrees":
        sys.exit(0 if peers["agrees"](job, json.loads(first), json.loads(second)) else 1)
    print(json.dumps(peers[job.tool](job, sorted(Path(first).glob(job.files)), Path(second))))


if __name__ == "__main__":
    main(TOOL_JOBS, globals())

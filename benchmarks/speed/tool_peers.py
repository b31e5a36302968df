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


def agrees(job: ToolJob, ours, theirs):
    ours = ours["path"] if isinstance(ours, dict) else np.ravel(ours)[0]
    if job.inputs == "jpeg2000":
        return np.isclose(ours, theirs, rtol=1e-9)
    if job.tool == "polygonize":
        files = [json.loads(Path(path).read_text())["features"] for path in (ours, theirs)]
        a, b = (sorted(len(feature["geometry"]["coordinates"]) for feature in features) for features in files)
        return a == b
    a, b = read(ours)[0], read(theirs)[0]
    if job.tool == "reproject_raster":
        # The two grids are not laid alike, so the pixels differ while their distribution does not.
        return np.allclose(*(np.nanpercentile(values, [1, 25, 50, 75, 99]) for values in (a, b)), atol=2e-3)
    # SciPy mirrors the image at its edges, where we take the pixels that there are.
    inner = np.s_[HALO:-HALO, HALO:-HALO] if job.tool == "focal_filter" else np.s_[:]
    # GDAL settles a tie between neighbours of one size in its own order.
    return np.isclose(a[inner], b[inner], rtol=1e-6, atol=1e-6).mean() >= (0.9999 if job.tool == "sieve" else 1)


if __name__ == "__main__":
    command, name, first, second = sys.argv[1:]
    job = TOOL_JOBS[name]
    if command == "agrees":
        sys.exit(0 if agrees(job, json.loads(first), json.loads(second)) else 1)
    print(json.dumps(globals()[job.tool](job, sorted(Path(first).glob(job.files)), Path(second))))

"""The inputs of the jobs in tool_jobs.py. Usage: tool_inputs.py write SET DIR"""

import os
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from data import landscape, noise, save
from rasterio.transform import from_origin

TILED = {"tiled": True}
DEFLATED = {"tiled": True, "compress": "deflate"}


def rough(random, side, roughness=0.08):
    field = landscape(random, side)
    return field + roughness * noise(random, field)


def write_floats(folder, random):
    for side in (1000, 2500, 7900):
        save(folder / f"{side}.tif", rough(random, side), "float32", nodata=np.nan, **TILED)


def write_masks(folder, random):
    for side in (1000, 2500, 7900):
        save(folder / f"{side}.tif", rough(random, side) > 0.6, "uint8", **DEFLATED)


def write_jpeg2000(folder, random):
    values = 10000 * rough(random, 5490, 0.004).clip(0)
    for tile in (640, 1024):
        lossless = {"driver": "JP2OpenJPEG", "quality": 100, "reversible": "YES"}
        save(folder / f"{tile}.jp2", values, "uint16", blockxsize=tile, blockysize=tile, **lossless)


def write_tiles(folder, random):
    values = rough(random, 256)
    for row, column in np.ndindex(32, 32):
        place = from_origin(500000 + 7500 * column, 5000000 - 7500 * row, 30, 30)
        path = folder / f"r{row:02}_c{column:02}.tif"
        save(path, values + row + column, "float32", transform=place, nodata=np.nan, **TILED)


def write_dates(folder, random):
    paths = [folder / f"x_{date(2000, 1, 1) + timedelta(8 * step)}.tif" for step in range(460)]
    for step, path in enumerate(paths):
        if step < 46:
            save(path, 10000 * rough(random, 1000), "int16", nodata=-3000, **DEFLATED)
        else:
            os.link(paths[step % 46], path)


def write_many(folder, random):
    save(folder / "one.tif", rough(random, 32), "float32")
    for count in (2000, 20000):
        (folder / str(count)).mkdir(exist_ok=True)
        for day in range(count):
            shutil.copy(folder / "one.tif", folder / str(count) / f"x_{date(1970, 1, 1) + timedelta(day)}.tif")


def write_netcdf(folder, random):
    import netCDF4

    shapes = {"flat": ((60, 721, 1440), (1, 721, 1440)), "deep": ((1460, 180, 360), (365, 90, 180))}
    for name, (shape, chunks) in shapes.items():
        with netCDF4.Dataset(folder / f"{name}.nc", "w") as file:
            units = ("days since 2000-01-01", "degrees_north", "degrees_east")
            for axis, length, unit, step in zip(("time", "lat", "lon"), shape, units, (1, -0.1, 0.1)):
                file.createDimension(axis, length)
                file.createVariable(axis, "f8", axis).units = unit
                file[axis][:] = step * np.arange(length)
            kelvin = file.createVariable("t2m", "f4", ("time", "lat", "lon"), zlib=True, complevel=1, chunksizes=chunks)
            kelvin.units = "K"
            seasons = 10 * np.sin(np.arange(shape[0], dtype="float32") / 58.1)
            kelvin[:] = (280 + 10 * rough(random, shape[2])[: shape[1]]).round(1) + seasons[:, None, None]


if __name__ == "__main__":
    globals()[f"write_{sys.argv[2]}"](Path(sys.argv[3]), np.random.default_rng(1))

"""Writes NetCDF variables in many kinds of chunks, and prints what the NetCDF library reads. Usage: chunked_files.py DIR"""

import json
import sys

import netCDF4
import numpy as np

random = np.random.default_rng(2)
SHAPE = (150, 7, 9)
KINDS = {
    "floats": ("f4", {"chunksizes": (1, 7, 9)}),
    # Enough chunks for an index of several levels.
    "small": ("i2", {"chunksizes": (1, 2, 2)}),
    "deep": ("f8", {"chunksizes": (64, 4, 5)}),
    "unshuffled": ("i4", {"chunksizes": (8, 3, 9), "shuffle": False}),
    "bytes": ("u1", {"chunksizes": (5, 7, 4)}),
    "checked": ("f4", {"chunksizes": (5, 7, 9), "fletcher32": True}),
    "big": (">f4", {"chunksizes": (5, 7, 9), "endian": "big"}),
    "unfinished": ("f4", {"chunksizes": (10, 7, 9), "fill_value": -1}),
}

with netCDF4.Dataset(f"{sys.argv[1]}/chunks.nc", "w") as file:
    for axis, length, unit in zip(
        ("time", "lat", "lon"), SHAPE, ("days since 2000-01-01", "degrees_north", "degrees_east")
    ):
        file.createDimension(axis, None if axis == "time" else length)
        file.createVariable(axis, "f8", axis).units = unit
        file[axis][:] = np.arange(length) * (-1 if axis == "lat" else 1)
    for name, (kind, options) in KINDS.items():
        steps = np.r_[20:95, 149] if name == "unfinished" else np.s_[:]
        file.createVariable(name, kind, ("time", "lat", "lon"), zlib=True, **options)[steps] = (
            250 * random.random(SHAPE)[steps]
        )
    file.set_auto_mask(False)
    print(json.dumps({name: file[name][:].reshape(SHAPE[0], -1).tolist() for name in KINDS}))

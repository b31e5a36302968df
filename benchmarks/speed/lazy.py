"""The query's job with xarray and Dask, as their manuals teach it. Usage: lazy.py JOB DATA OUT"""

import json
import sys
from pathlib import Path

import method
import numpy as np
import rioxarray
import xarray as xr


def query(data):
    days = method.days_of(data)

    def cube(band, **options):
        paths = (data / f"{day}_{band}.tif" for day in days)
        layers = [rioxarray.open_rasterio(path, chunks={"x": -1, "y": -1}, lock=False, **options) for path in paths]
        return xr.concat([layer.squeeze("band", drop=True) for layer in layers], "time")

    kelvin = cube("BT10").where(cube("QA_PIXEL") & method.OBSCURED_BITS == 0)
    red, nir = (cube(band, mask_and_scale=True) for band in ("red", "nir"))
    v = (nir - red) / (nir + red)
    emissivity = xr.where(v < 0.2, 0.97, xr.where(v > 0.5, 0.99, 0.986 + 0.004 * ((v - 0.2) / 0.3) ** 2))
    surface = kelvin / (1 + method.WAVELENGTH_OVER_C2 * kelvin * np.log(emissivity))
    means = surface.astype("float64").mean(("y", "x")).compute()
    return method.means_of_each_season(zip(days, means.values.tolist()))


if __name__ == "__main__":
    print(json.dumps({"value": globals()[sys.argv[1]](Path(sys.argv[2]))}))

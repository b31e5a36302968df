"""Prints what GDAL and xarray read from a NetCDF file, or GDAL from a GeoPackage."""

import json
import sys

import numpy as np
import pyogrio
import pyproj
import rasterio
import shapely
import xarray as xr


def netcdf(path):
    with xr.open_dataset(path, decode_coords="all") as file, rasterio.open(path) as raster:
        [(name, variable)] = file.data_vars.items()
        cf = {key: value for key, value in file.crs.attrs.items() if key != "crs_wkt"}
        systems = [raster.crs, file.crs.crs_wkt, pyproj.CRS.from_cf(cf) if "grid_mapping_name" in cf else raster.crs]
        return {
            "name": name,
            "units": variable.attrs.get("units"),
            "dates": np.datetime_as_string(file.time, "s").tolist() if "time" in file else [],
            "values": np.where(np.isnan(variable), None, variable.astype(float)).ravel().tolist(),
            "geotransform": raster.get_transform(),
            "epsg": pyproj.CRS(raster.crs.to_wkt()).to_json_dict().get("id", {}).get("code"),
            "places": [
                pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*raster.xy(0, 0)) for crs in systems
            ],
        }


def geopackage(path):
    meta, _, shapes, columns = pyogrio.raw.read(path)
    return {
        "crs": meta["crs"],
        "type": meta["geometry_type"],
        "areas": shapely.area(shapely.from_wkb(shapes)).tolist(),
        "columns": {name: column.tolist() for name, column in zip(meta["fields"], columns, strict=True)},
    }


print(json.dumps([(netcdf if path.endswith(".nc") else geopackage)(path) for path in sys.argv[1:]]))

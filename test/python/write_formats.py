"""Writes JPEG 2000 and NetCDF files with GDAL and SciPy, and prints what GDAL reads from each."""

import json
import os
import sys

import numpy as np
import rasterio
from rasterio.shutil import copy
from scipy.io import netcdf_file

os.chdir(sys.argv[1])
random = np.random.default_rng(7)
UTM = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500000, 0, -30, 4400000)}
DEGREES = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.5, 0, 10, 0, -0.25, 50)}
names = []


def write(name, driver, dtype, count=1, place=UTM, size=(170, 150), **options):
    limits = np.iinfo(dtype)
    pixels = random.integers(limits.min, limits.max, (count, *size[::-1])).astype(dtype)
    with rasterio.open("source.tif", "w", "GTiff", *size, count, dtype=dtype, **place) as file:
        file.write(pixels)
    with rasterio.Env(GDAL_PAM_ENABLED="NO"):
        copy("source.tif", name, driver=driver, **options)
    names.append(name)


def jp2(name, dtype, side=64, **options):
    tiling = {"blockxsize": side, "blockysize": side, "resolutions": 4}
    write(name, "JP2OpenJPEG", dtype, **{"reversible": "YES", "quality": 100, **tiling, **options})


jp2("signed.jp2", "int16")
jp2("tiles-of-96.jp2", "uint16", side=96)
jp2("tile-parts.jp2", "uint16", tileparts="RESOLUTIONS", progression="RPCL", precincts="{32,32}", tlm="YES", plt="YES")
# Such tiles are moved before they are decoded, which every line of code blocks and precincts must survive.
jp2("wide.jp2", "uint8", side=40, size=(1100, 50), precincts="{32,32},{32,32},{32,32},{32,32}", progression="PCRL")
jp2("tall.jp2", "uint8", side=52, size=(60, 1100), codeblock_width=8, codeblock_height=8, progression="RPCL")
jp2("odd.jp2", "uint8", side=37, size=(300, 300), precincts="{64,64},{16,16},{16,16},{8,8}", progression="CPRL")
jp2("colour.jp2", "uint8", count=3, progression="PCRL")
jp2("gml.jp2", "uint16", geojp2="NO")
jp2("gml-degrees.jp2", "uint8", geojp2="NO", place=DEGREES)
jp2("gml-north-first.jp2", "uint8", geojp2="NO", place={**UTM, "crs": "EPSG:3035"})
write("classic.nc", "netCDF", "int16", format="NC")
write("bytes.nc", "netCDF", "uint8", format="NC2", place=DEGREES)
write("deflated.nc", "netCDF", "uint16", format="NC4", compress="DEFLATE")

# With one record variable, records are not padded.
with netcdf_file("records.nc", "w") as file:
    file.createDimension("time", None)
    for name, units in [("lat", "degrees_north"), ("lon", "degrees_east")]:
        file.createDimension(name, 3)
        axis = file.createVariable(name, "d", (name,))
        axis[:], axis.units = [1, 2, 3], units
    file.createVariable("rain", "h", ("time", "lat", "lon"))[:] = np.arange(27).reshape(3, 3, 3)
names.append("records.nc")

facts = {}
for name in names:
    with rasterio.open(name) as file:
        values = file.read().reshape(file.count, -1).tolist()
        facts[name] = {"geotransform": file.get_transform(), "epsg": file.crs and file.crs.to_epsg(), "values": values}
print(json.dumps(facts))

"""Writes files as other programs do, and prints for each what its writer or GDAL says that it holds."""

import json
import os
import shutil
import sys
import tarfile
import warnings
import zipfile

import cftime
import netCDF4
import numpy as np
import pyproj
import rasterio
import xarray as xr
import zarr
from pyhdf.SD import SD, SDC
from rasterio.shutil import copy

warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
random = np.random.default_rng(11)
facts = {}


def note(name, values, **more):
    """`values` are physical, by band, row and column, and NaN where they are invalid."""
    flat = np.asarray(values, float).reshape(-1, np.prod(np.shape(values)[-2:]))
    facts[name] = {"values": np.where(np.isnan(flat), None, flat).tolist(), **more}


def note_from_gdal(name):
    with rasterio.open(name) as file:
        values = file.read(masked=True).astype(float).filled(np.nan)
        values = values * np.reshape(file.scales, (-1, 1, 1)) + np.reshape(file.offsets, (-1, 1, 1))
        centre = file.xy(3, 5)
        place = file.crs and pyproj.Transformer.from_crs(file.crs, 4326, always_xy=True).transform(*centre)
        note(name, values, geotransform=file.get_transform(), place=place)


def through_gdal(name, driver, dtype, count=1, crs="EPSG:32733", turn=0, **options):
    pixels = (random.random((count, 23, 31)) * 200 - (0 if dtype[0] == "u" else 100)).astype(dtype)
    pixels[:, 2, 3] = nodata = 255 if dtype[0] == "u" else -9999
    place = (0.25, 0, 10, 0, -0.25, 50) if crs == "EPSG:4326" else (30, 0, 500000, 0, -30, 4400000)
    transform = rasterio.Affine(*place) * rasterio.Affine.rotation(turn)
    with rasterio.open("source.tif", "w", "GTiff", 31, 23, count, crs, transform, dtype, nodata) as file:
        file.write(pixels)
    with rasterio.Env(GDAL_PAM_ENABLED="NO"):
        copy("source.tif", name, driver=driver, **options)
        note_from_gdal(name)


def bare_grids():
    for order in ["bsq", "bil", "bip"]:
        through_gdal(f"envi-{order}.dat", "ENVI", "int16", 3, interleave=order)
    through_gdal("envi-plain", "ENVI", "float64", crs="EPSG:4326")
    through_gdal("envi-turned.img", "ENVI", "float32", turn=20, suffix="ADD")
    through_gdal("esri.bil", "EHdr", "int16", 2, crs="EPSG:3035")
    through_gdal("esri-float.flt", "EHdr", "float32", crs="EPSG:4326")
    through_gdal("esri-bytes.bil", "EHdr", "uint8")
    through_gdal("whole.asc", "AAIGrid", "int32")
    through_gdal("real.asc", "AAIGrid", "float32", crs="EPSG:4326")
    random.integers(-500, 500, (2, 6, 7)).astype(">i2").tofile("tied.raw")
    with open("tied.hdr", "w", newline="\r\n") as file:
        file.write(
            "ENVI\nsamples = 7\nlines = 6\nbands = 2\ndata type = 2\ninterleave = bil\nbyte order = 1\n"
            "map info = {UTM, 2.5, 3, 400000, 5000000, 20, 20,\n 12, North, North America 1983, units=Meters}\n"
            "data gain values = {0.5,\n 2}\ndata offset values = {1, 0}\n"
        )
    note_from_gdal("tied.raw")
    with open("wrapped.asc", "w", newline="\r\n") as file:
        file.write("NCOLS 7\nNROWS 6\nXLLCENTER 400000\nYLLCENTER 5000000\nCELLSIZE 20\nNODATA_VALUE -1\n")
        file.write("\n".join(" ".join(map(str, line)) for line in np.arange(-1, 41).reshape(-1, 3)))
    with open("wrapped.prj", "w") as file:
        file.write("Projection UTM\nZone 33\nDatum WGS84\nUnits METERS\nParameters\n")
    note_from_gdal("wrapped.asc")


def zarr_stores():
    values = random.normal(280, 5, (4, 23, 31)).astype("float32")
    values[:, :10, :10] = np.nan
    times = np.arange("2020-02-27", "2020-03-02", dtype="datetime64[D]")
    axes = {"time": times.astype("datetime64[ns]"), "lat": np.arange(23.0), "lon": np.arange(31.0) + 200}
    cube = xr.Dataset({"tas": (list(axes), values, {"units": "K"})}, axes)
    packed = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -32768}
    stores = {
        "two": (2, {}),
        "two-packed": (2, packed),
        "two-zlib": (2, {"compressors": [{"id": "zlib", "level": 1}]}),
        "two-lz4": (2, {"compressors": [{"id": "lz4"}]}),
        "three": (3, {}),
        "three-packed": (3, packed),
        "three-filled": (3, {"_FillValue": -9999.0}),
        "three-gzip": (3, {"compressors": [zarr.codecs.GzipCodec()]}),
        "three-sharded": (3, {"shards": (3, 20, 20), "compressors": [zarr.codecs.BloscCodec()]}),
    }
    known = {"geotransform": [-160.5, 1, 0, 22.5, 0, -1], "dates": times.astype(str).tolist()}
    for name, (version, encoding) in stores.items():
        cube.to_zarr(f"{name}.zarr", zarr_format=version, encoding={"tas": {"chunks": (3, 10, 10), **encoding}})
        note(f"{name}.zarr", xr.open_zarr(f"{name}.zarr", chunks=None).tas[:, ::-1], **known)
    shutil.make_archive("two.zarr", "zip", "two.zarr")
    shutil.make_archive("outer", "zip", ".", "three-sharded.zarr")
    facts["two.zarr.zip:tas"] = facts["outer.zip/three-sharded.zarr"] = facts["two.zarr"]
    cube.to_zarr("groups.zarr", group="a/b", zarr_format=3)
    facts["groups.zarr:a/b/tas"] = facts["two.zarr"]
    # Zarr's default fill of 0 is no missing value: github.com/pydata/xarray/issues/4930.
    counts = np.arange(23 * 31).reshape(23, 31) % 50
    for name, options in {"fortran": {"order": "F", "dtype": ">i4"}, "long": {"dtype": "i8"}}.items():
        zarr.create_array(f"{name}.zarr", shape=(23, 31), chunks=(7, 9), zarr_format=2, **options)[:] = counts
        note(f"{name}.zarr", counts)
    dry = cube.fillna(0).assign(tas=lambda one: one.tas.astype("int16"))
    dry.to_zarr("zero.zarr", zarr_format=2, encoding={"tas": {"_FillValue": 0}})
    note("zero.zarr", xr.open_zarr("zero.zarr", chunks=None).tas[:, ::-1])
    through_gdal("gdal.zarr", "Zarr", "int16")


def hdf4_files():
    for name, compression in {"plain": None, "deflated": (SDC.COMP_DEFLATE, 6)}.items():
        file = SD(f"{name}.hdf", SDC.WRITE | SDC.CREATE)
        for dtype, code in {"uint8": SDC.UINT8, "int16": SDC.INT16, "float64": SDC.FLOAT64}.items():
            stored = random.integers(0, 120, (3, 90, 70)).astype(dtype)
            data = file.create(dtype, code, stored.shape)
            data.setfillvalue(7)
            data.setrange(2, 100)
            data.scale_factor = 0.5
            if compression:
                data.setcompress(*compression)
            data[:] = stored
            data.endaccess()
            note(f"{name}.hdf:{dtype}", np.where((stored == 7) | (stored < 2) | (stored > 100), np.nan, stored / 2))
        file.end()
    # Appending to two data sets in turn leaves each in linked blocks.
    file, rows = SD("grown.hdf", SDC.WRITE | SDC.CREATE), random.integers(0, 999, (40, 3000)).astype("int32")
    sets = [file.create(name, SDC.INT32, (0, 3000)) for name in "ab"]
    for at, row in enumerate(rows):
        for data in sets:
            data[at] = row
    for data in sets:
        data.endaccess()
    file.end()
    note("grown.hdf:b", rows)


def archives():
    """With names too long for a plain tar, and with zip's 64-bit fields."""
    through_gdal("packed.bil", "EHdr", "int16")
    folder = "é" + "long" * 30
    for name, form in {
        "pax.tar": tarfile.PAX_FORMAT,
        "gnu.tar": tarfile.GNU_FORMAT,
        "old.tar": tarfile.USTAR_FORMAT,
    }.items():
        with tarfile.open(name, "w", format=form) as file:
            for extension in ["bil", "hdr", "prj"]:
                file.add(f"packed.{extension}", f"./{folder}/a.{extension}")
    zipfile.ZIP64_LIMIT = 10
    with zipfile.ZipFile("wide.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for extension in ["bil", "hdr", "prj"]:
            file.write(f"packed.{extension}", f"{folder}/a.{extension}")
    for name in ["pax.tar", "gnu.tar", "old.tar", "wide.zip"]:
        facts[f"{name}/{folder}/a.bil"] = facts["packed.bil"]


def netcdf(name, x, y, mapping=None, time=None, **more):
    values = random.random((len(time["values"]) if time else 1, len(y["values"]), len(x["values"]))).astype("float32")
    with netCDF4.Dataset(name, "w") as file:
        for axis, given in {"time": time or {"values": [0]}, "y": y, "x": x}.items():
            file.createDimension(axis, len(given["values"]))
            variable = file.createVariable(axis, "d", (axis,))
            variable[:] = given["values"]
            variable.setncatts({key: value for key, value in given.items() if key != "values"})
        file.createVariable("v", "f", ("time", "y", "x"))[:] = values
        if mapping:
            file.createVariable("crs", "i").setncatts(mapping)
            file["v"].grid_mapping = "crs"
    note(name, values, **more)


def mappings():
    systems = {
        "rotated": ("+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +o_lon_p=0 +lon_0=18 +ellps=WGS84", 2, "degrees"),
        "goes": ("+proj=geos +h=35786023 +lon_0=-75 +sweep=x +ellps=GRS80", 4e5, "m"),
        "meteosat": ("+proj=geos +h=35785831 +lon_0=9.5 +sweep=y +ellps=WGS84", 4e5, "m"),
        "ease": ("EPSG:6933", 4e5, "m"),
        "mercator": ("+proj=merc +lat_ts=20 +lon_0=100 +ellps=WGS84", 4e5, "m"),
        "south": ("EPSG:3031", 2e5, "m"),
        "ups": ("+proj=stere +lat_0=90 +k=0.994 +lon_0=-45 +ellps=WGS84", 2e5, "m"),
        "conic": ("+proj=lcc +lat_1=25 +lat_2=60 +lat_0=42.5 +lon_0=-100 +ellps=WGS84", 2e5, "m"),
    }
    for name, (definition, step, units) in systems.items():
        crs = pyproj.CRS(definition)
        mapping = {key: value for key, value in crs.to_cf().items() if key != "crs_wkt"}
        x, y = np.arange(1, 8) * step, np.arange(6, 0, -1) * step
        place = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(x[5], y[3])
        radians = mapping.get("perspective_point_height", 1)
        axes = [{"values": one / radians, "units": "rad" if radians > 1 else units} for one in (x, y)]
        netcdf(f"{name}.nc", *axes, mapping, place=place)


def calendars():
    x, y = {"values": [0, 1], "units": "degrees_east"}, {"values": [1, 0], "units": "degrees_north"}
    for calendar in ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day", "366_day"]:
        for number, units in enumerate(["days since 0001-01-01", "days since 1850-3-1 12:00:00"]):
            days = np.unique(random.integers(0, 60000, 60)) + (0 if number else 690000)
            dates = cftime.num2date(days, units, calendar)
            real = [not (date.month == 2 and date.day > 28) for date in dates]
            time = {"values": days[real], "units": units, "calendar": calendar}
            spelled = [date.strftime("%Y-%m-%d") for date in dates[real]]
            netcdf(f"{calendar}-{number}.nc", x, y, time=time, dates=spelled)


for write in [bare_grids, zarr_stores, archives, hdf4_files, mappings, calendars]:
    write()
os.remove("source.tif")
print(json.dumps(facts))

"""The numbers that answer relay-questions.json, from NumPy, rasterio and xarray alone.

Usage: python benchmarks/agent/relay_truth.py SHARED
Where a question leaves the method open, it is the one that the relayed model stated in its answer.
"""

import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
import shapely
import xarray as xr
from pyproj import Geod, Transformer
from rasterio.features import geometry_mask
from rasterio.warp import reproject
from scipy import stats

warnings.simplefilter("ignore")
SAMPLES, MADE = Path(sys.argv[1], "samples"), Path(sys.argv[1], "questions/made")
GEOD = Geod(ellps="WGS84")


def show(name, *values):
    print(name, *(np.round(each, 4).tolist() if np.asarray(each).dtype.kind == "f" else each for each in values))


def read(path, band=1):
    with rasterio.open(path) as file:
        return file.read(band, masked=True).astype(float).filled(np.nan)


def files(folder, pattern):
    return sorted(folder.glob(pattern))


def areas(path):
    """In km², one for each row."""
    with rasterio.open(path) as file:
        to_degrees = Transformer.from_crs(file.crs, 4326, always_xy=True).transform
        column = file.width // 2
        rings = [
            [file.transform * (column + dx, row + dy) for dx, dy in [(0, 0), (1, 0), (1, 1), (0, 1)]]
            for row in range(file.height)
        ]
    return np.array([[abs(GEOD.polygon_area_perimeter(*to_degrees(*zip(*ring)))[0]) / 1e6] for ring in rings])


def mean(values, weights=1.0):
    weights = np.where(np.isfinite(values), weights, 0)
    return np.nansum(values * weights, axis=(-2, -1)) / weights.sum(axis=(-2, -1))


def shapes_of(vector, crs):
    meta, _, geometries, columns = pyogrio.raw.read(vector)
    transform = Transformer.from_crs(meta["crs"], crs, always_xy=True).transform
    shapes = shapely.transform(shapely.from_wkb(geometries), transform, interleaved=False)
    return shapes, dict(zip(meta["fields"], columns))


def zones(vector, field, raster):
    with rasterio.open(raster) as file:
        shapes, columns = shapes_of(vector, file.crs)
        names = columns[field] if field else np.zeros(len(shapes))
        return {
            name: geometry_mask(shapes[names == name], file.shape, file.transform, invert=True)
            for name in dict.fromkeys(names)
            if name is not None
        }


def onto(path, target):
    with rasterio.open(path) as source, rasterio.open(target) as file:
        placed = np.full(file.shape, np.nan)
        grids = {"src_transform": source.transform, "dst_transform": file.transform}
        reproject(read(path), placed, src_crs=source.crs, dst_crs=file.crs, dst_nodata=np.nan, **grids)
    return placed


def index(a, b):
    return (a - b) / (a + b)


def landsat(qa_path, band):
    """A Level-2 band beside its QA_PIXEL, without cloud."""
    stored = read(str(qa_path).replace("QA_PIXEL", band))
    value = stored * 0.00341802 + 149 if band.startswith("ST") else stored * 2.75e-5 - 0.2
    return np.where((np.nan_to_num(read(qa_path), nan=1).astype(int) & 31 == 0) & (stored > 0), value, np.nan)


def level1(folder, prefix, band, kind):
    text = files(folder, f"{prefix}*MTL.txt")[0].read_text(errors="ignore")
    gain, bias = (float(re.search(rf"{kind}_{part}_BAND_{band} = (\S+)", text)[1]) for part in ("MULT", "ADD"))
    return read(files(folder, f"{prefix}*_B{band}.TIF")[0]) * gain + bias


def climate():
    def cells(data, lat, step):
        rings = [([0, step, step, 0], [y - step / 2] * 2 + [y + step / 2] * 2) for y in data[lat].values]
        return np.array([[abs(GEOD.polygon_area_perimeter(*ring)[0]) / 1e6] for ring in rings])

    land, sea, heat = (xr.open_dataset(path) for path in files(SAMPLES / "netcdf", "*.nc"))
    tas, pr = (mean(land[name].values, cells(land, "latitude", 0.125)) for name in ("tas", "pr"))
    show("a1", np.argsort(-tas)[:3] + 1, np.sort(tas)[:-4:-1] * 1.8 + 32)
    show("c2", np.corrcoef(tas, pr)[0, 1], pr[[8, 0]], tas[[8, 0]])
    hottest = heat.air_temperature.where(heat.air_temperature == heat.air_temperature.max(), drop=True)
    show("b1", float(hottest.max()) - 273.15, hottest.lat.values, hottest.lon.values)
    lat, weights = sea.lat.values[:, None], cells(sea, "lat", 2)
    sst, ice = sea.sst.values.squeeze(), sea.ice.values.squeeze()
    show("b2", [mean(sst, weights * (tropical == (abs(lat) < 23.44))) for tropical in (True, False)])
    show("c1", [((ice.round(4) >= 0.15) * weights * side).sum() / 1e6 for side in (lat > 0, lat < 0)])


def olinda():
    dem, tracts = (SAMPLES / "landsat7-olinda-zones" / name for name in ("olinda_dem_utm25s.tif", "olinda1.shp"))
    z = read(dem)
    show("a2", 100 * np.mean([z[inside].mean() < 5 for inside in zones(tracts, "ID", dem).values()]))
    show("c4", 100 * ((z > 40) * zones(tracts, "TIPO", dem)["RURAL"] * areas(dem)).sum())
    across, down = z[:-2] + 2 * z[1:-1] + z[2:], z[:, :-2] + 2 * z[:, 1:-1] + z[:, 2:]
    rise = np.hypot(across[:, 2:] - across[:, :-2], down[2:] - down[:-2]) / (8 * 89.994)
    slope = np.pad(np.degrees(np.arctan(rise)), 1, constant_values=np.nan)
    means = [(round(np.nanmean(slope[at]), 2).item(), name) for name, at in zones(tracts, "NM_BAIR", dem).items()]
    show("b6", *(f"{name} {value}" for value, name in sorted(means, reverse=True)[:5]))


def modis():
    paths = files(SAMPLES / "modis-ndvi-2016", "*.tif")
    ndvi = np.array([each / 1e4 if np.nanmax(each) > 2 else each for each in map(read, paths)])
    polygons = zones(SAMPLES / "modis-ndvi-2016/extract_polys.shp", "lc_type", paths[0])
    series = {name: mean(ndvi, inside) for name, inside in polygons.items() if inside.any()}
    show("a3", *(f"{name} {np.ptp(values):.3f}" for name, values in series.items()))
    show("c3", [series[name][12:14].mean() - series[name][4:6].mean() for name in ("Forest", "Forest_2", "Cropland")])
    first = np.argmax(mean(ndvi) > 0.6)
    show("b7", paths[first].name, mean(ndvi)[first - 1 : first + 1])
    folder = SAMPLES / "modis-ndvi-matogrosso"
    dates = np.array((folder / "timeline").read_text().split(), "datetime64[D]")
    evi, months = mean(read(folder / "evi.tif", None)), dates.astype("datetime64[M]").astype(int) % 12
    show("a4", [evi[months == month].mean() for month in range(12)])
    pixels = read(folder / "ndvi.tif", None).reshape(len(dates), -1).T
    slopes = [np.polyfit(dates.astype(float)[np.isfinite(y)], y[np.isfinite(y)], 1)[0] for y in pixels]
    show("c9", 100 * np.mean(np.array(slopes) < 0))
    with rasterio.open(SAMPLES / "modis-ndvi-somalia/modisraster.tif") as file:
        years = np.array([int(re.search(r"\d{4}", name)[0]) for name in file.descriptions])
        yearly = np.array([np.nanmean(file.read()[years == year], dtype=float) for year in range(2001, 2012)])
    show("a12", np.arange(2001, 2012)[yearly < yearly.mean()], yearly[-1] - yearly.mean())
    sinop = np.array([read(path) for path in files(SAMPLES / "modis-ndvi-sinop-jp2", "*.jp2")])
    show("b3", 100 * ((sinop > 6000).sum(0) >= 10).mean())


def landsats():
    red_path, nir_path, _, elevation = files(SAMPLES / "landsat-sr-stormlake", "*.tif")
    red, nir = (read(path) * 2.75e-5 - 0.2 for path in (red_path, nir_path))
    z, middle = onto(elevation, red_path), np.nanmedian(read(elevation))
    show("a5", middle, [np.nanmean(index(nir, red)[side]) for side in (z > middle, z <= middle)])
    show("c5", 100 * ((nir < 0.05) * areas(red_path)).sum(), np.nanmedian(z[nir < 0.05]))
    [qa] = files(SAMPLES / "landsat8-c2l2-colombia", "*QA_PIXEL*")
    clear = np.isfinite(landsat(qa, "SR_B4"))
    show("b4", (clear * areas(qa)).sum(), np.nanpercentile(landsat(qa, "ST_B10"), 90) - 273.15)
    scenes = zip(files(SAMPLES / "landsat-c2l2-australia", "*/*QA_PIXEL*"), ("ST_B10", "ST_B6", "ST_B6"))
    show("c8", [np.nanmedian(landsat(*scene)) - 273.15 for scene in scenes])
    old, new = (
        index(*(level1(SAMPLES / "landsat-l1-marburg", prefix, band, "REFLECTANCE") for band in bands))
        for prefix, bands in (("LE07", (4, 3)), ("LC08", (5, 4)))
    )
    cut = np.percentile(old, 75)
    show("b5", cut, new[old >= cut].mean(), new[old < cut].mean())
    red, nir = (level1(SAMPLES / "landsat5-l1-amazon", "LT5", band, "RADIANCE") for band in (3, 4))
    # Its MTL file rounds the thermal gain to two digits, and gives the band's range in full.
    thermal = 1.238 + (read(files(SAMPLES / "landsat5-l1-amazon", "*B6.TIF")[0]) - 1) * (15.303 - 1.238) / 254
    v, bt = index(nir / 1031, red / 1536), 1260.56 / np.log(607.76 / thermal + 1)
    emissivity = np.where(v < 0.2, 0.97, np.where(v > 0.5, 0.99, 0.986 + 0.004 * ((v - 0.2) / 0.3) ** 2))
    lst = bt / (1 + 11.457 * bt / 14388 * np.log(emissivity))
    show("b13", lst[(v >= 0.1) & (v <= 0.5)].mean(), lst[v > 0.7].mean())
    for qa in files(SAMPLES / "landsat8-l1-newyork", "*BQA.TIF"):
        red, nir = (read(str(qa).replace("BQA", band)) for band in ("B4", "B5"))
        bits = np.nan_to_num(read(qa), nan=1).astype(int)
        clear = (bits & 17 == 0) & (bits & 384 != 384) & (bits & 6144 != 6144) & (red > 0)
        [city] = zones(qa.parent / "nycd.gpkg", None, qa).values()
        show("b14", qa.name[17:25], index(nir - 5000, red - 5000)[clear & city].mean())


def others():
    classes = [read(path) for path in files(SAMPLES / "sentinel2-l2a-austria", "*/SCL.tif")]
    show("a6", [100 * np.isin(each, (8, 9, 10)).mean() for each in classes])
    red, nir = map(read, files(SAMPLES / "sentinel2-l2a-austria", "S2B*/B0[48].tif"))
    show("c6", 100 * (index(nir, red)[classes[1] == 4] > 0.8).mean())
    for path in files(SAMPLES / "sentinel2-barbellino", "*SCL*"):
        scl, bands = read(path), read(str(path).replace("SCL", "BOA"), None)
        clear = ~np.isin(np.nan_to_num(np.kron(scl, np.ones((2, 2)))), (0, 1, 3, 8, 9, 10))
        show("c7", ((index(bands[2], bands[9]) > 0) & clear).sum() / 100, (scl == 6).sum() / 25)
    codes, counts = np.unique(scl, return_counts=True)
    show("a14", codes, 100 * counts / scl.size)
    radar, optical = files(SAMPLES / "sentinel1-flood-spain", "*.tif")
    vv, wet, weights = read(radar), index(read(optical, 3), read(optical, 12)) > 0, areas(radar)
    both, either = ((join(vv < -15, wet) * weights).sum() for join in (np.logical_and, np.logical_or))
    show("a15", both / either, both, either)
    counts, edges = np.histogram(vv, 256)
    centres, below = (edges[1:] + edges[:-1]) / 2, counts.cumsum()
    sums = (counts * centres).cumsum()
    threshold = centres[np.argmax(((sums[-1] * below / below[-1] - sums) ** 2 / (below * (below[-1] - below)))[:-1])]
    show("c10", threshold, ((vv <= threshold) * weights).sum())
    footprints = shapely.area(shapes_of(SAMPLES / "spacenet-buildings/geotiff_labels.geojson", 32616)[0])
    show("a7", len(footprints), footprints.sum(), footprints.max())


def made():
    def series(folder, pattern):
        paths = files(MADE / folder, pattern)
        dates = np.array([re.search(r"\d{4}-\d\d-\d\d", path.name)[0] for path in paths])
        return np.array([read(path) for path in paths]), dates, areas(paths[0]), paths

    lst, dates, weights, _ = series("korvash-lst-ndvi", "*LST.tif")
    ndvi = series("korvash-lst-ndvi", "*NDVI.tif")[0] / 1e4
    ndvi[ndvi < -0.2] = np.nan
    summers = [(dates > f"{year}-06") & (dates < f"{year}-09") for year in range(2017, 2021)]
    show("a8", mean(lst, weights).min())
    show("b8", *([mean(each, weights)[at].mean() for at in summers] for each in (lst - 273.15, ndvi)))
    halves = [mean(ndvi[:, rows], weights[rows]) for rows in (slice(14), slice(14, None))]
    show("c11", *([half[at].mean() for at in summers] for half in halves))
    _, dates, weights, paths = series("ondrel-landsat", "*QA_PIXEL*")
    ndwi = np.array([index(landsat(qa, "SR_B3"), landsat(qa, "SR_B5")) for qa in paths])
    water = 100 * ((ndwi > 0) * weights).sum((1, 2))
    show("a9", 100 * (((ndwi[0] > 0) & (ndwi[-1] <= 0)) * weights).sum())
    show("b9", dates[water.argmax()], water.max())
    show("c12", ((np.nanmin(ndwi, 0) > 0) * weights).sum())
    (port, dates), (town, _) = (
        (mean(values, weights), dates)
        for values, dates, weights, _ in (series("lights-velmora-askin", name) for name in ("Port*", "Vel*"))
    )
    show("a10", (town - port).reshape(3, 12).mean(1))
    fit = stats.linregress(dates.astype("datetime64[D]").astype(float) / 365.25, port)
    show("b10", fit.slope, f"{fit.pvalue:.2g}")
    show("c13", town[12:24].argmin() + 1, town[12:24].min(), 100 * (1 - town[12:24].min() / town[12:24].mean()))
    lst, dates, weights, paths = series("tazrek-overpasses", "*.tif")
    early = np.array([path.name[-12] == "0" for path in paths])
    show("a13", [mean(lst, weights)[side].mean() for side in (early, ~early)])
    days = np.array([np.nanmax(lst[dates == day], 0) for day in np.unique(dates)])
    show("b12", (mean(np.where(np.isnan(days), np.nan, days > 318.15), weights) > 0.25).sum())
    show("c15", np.percentile(np.nanmax(lst, (1, 2)) - np.nanmin(lst, (1, 2)), [0, 50, 100]))
    pixels = {}
    for qa in files(MADE / "brenvik-two-utm", "*QA_PIXEL*"):
        celsius, date = landsat(qa, "ST_B10") - 273.15, qa.name[17:27]
        for name, inside in zones(qa.parent / "districts.geojson", "name", qa).items():
            pixels.setdefault(name, {}).setdefault(date, []).extend(celsius[inside & np.isfinite(celsius)])
            if date == "2021-07-15":
                show("a11", name, 100 * (((celsius > 30) & inside) * areas(qa)).sum())
    for name, days in pixels.items():
        means = [np.mean(values) for values in days.values() if values]
        show("b11 c14", name, len(means), np.mean(means))


for part in (climate, olinda, modis, landsats, others, made):
    part()

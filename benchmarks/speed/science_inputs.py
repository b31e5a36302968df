"""The inputs of science_jobs.py: small/, and large/ with ten times the pixels. Usage: science_inputs.py write SET DIR"""

import json
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import rasterio
from data import landscape, noise, save

DEFLATED = {"tiled": True, "compress": "deflate", "zlevel": 1}
CLASSES, PLOT = 6, 10


def save_both(folder, name, values, dtype, **options):
    """The large image is the small one, five times across and twice down."""
    for size, repeats in (("small", 1), ("large", (2, 5))):
        (folder / size).mkdir(exist_ok=True)
        save(folder / size / name, np.tile(values.astype(dtype), repeats), dtype, **options, **DEFLATED)


def write_cover(folder, random):
    """Six classes whose spectra overlap, and ten training plots of 100 pixels within each."""
    field = landscape(random, 4000)
    cover = np.digitize(field, np.quantile(field[::20, ::20], np.linspace(0, 1, CLASSES + 1)[1:-1]))
    for band, spectrum in enumerate(random.uniform(1500, 3500, (6, CLASSES))):
        save_both(folder, f"b{band + 1}.tif", spectrum[cover] + 300 * noise(random, field), "uint16")
    with rasterio.open(folder / "small" / "b1.tif") as file:
        transform, crs = file.transform, {"type": "name", "properties": {"name": file.crs.to_string()}}
    plots, features = cover.reshape(len(cover) // PLOT, PLOT, -1, PLOT), []
    for code in range(CLASSES):
        for row, column in random.permutation(np.argwhere((plots == code).all(axis=(1, 3))))[:10]:
            corners = ((0, 0), (0, 1), (1, 1), (1, 0), (0, 0))
            ring = [transform * (int(column + x) * PLOT, int(row + y) * PLOT) for x, y in corners]
            geometry = {"type": "Polygon", "coordinates": [ring]}
            features.append({"type": "Feature", "properties": {"code": code + 1}, "geometry": geometry})
    (folder / "training.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    )


def write_seasons(folder, random):
    """A year of 8-day composites, with a fifth of the values missing."""
    peaks = 150 + 60 * landscape(random, 1000)
    for day in range(0, 365, 8):
        green = 2000 + 6000 * np.exp(-(((day - peaks) / 45) ** 2) / 2) + 300 * noise(random, peaks)
        green[random.random(green.shape) < 0.2] = -3000
        save_both(folder, f"x_{date(2021, 1, 1) + timedelta(day)}.tif", green, "int16", nodata=-3000)


if __name__ == "__main__":
    globals()[f"write_{sys.argv[2]}"](Path(sys.argv[3]), np.random.default_rng(1))

"""The labelled images, split into those that are scored and those that the settings were chosen on."""

import csv
import json
import warnings
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.features import rasterize
from scipy import ndimage

SHARED = Path(__file__).resolve().parents[3] / "shared"
SCENES = SHARED / "vision" / "whu-rs19"
LEVIR = SHARED / "vision" / "levir-cd"
TREES = SHARED / "samples" / "aerial-neon-trees"
SPACENET = SHARED / "samples" / "spacenet-buildings" / "sample_geotiff.tif"
# The one pair of LEVIR-CD that settings were chosen on.
DEVELOPMENT_PAIR = "train_36_0512_0512.png"
DRY_CLASSES = "airport commercial desert farmland footballfield forest industrial parking railwaystation residential"

warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)


def read(path):
    with rasterio.open(path) as source:
        return source.read()[:3]


def write(path, bands, **profile):
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=bands.dtype, **profile) as target:
        target.write(bands)
    return path


@dataclass
class Objects:
    name: str
    image: Path
    boxes: np.ndarray
    corners: np.ndarray | None = None

    def examples(self):
        """The indexes of the boxes at the quartiles of area: a rule, so that no one picks lucky ones."""
        order = np.argsort((self.boxes[:, 2:] - self.boxes[:, :2]).prod(1), kind="stable")
        return order[[len(order) * quartile // 4 for quartile in (1, 2, 3)]]


def dota(image, label):
    path = SHARED / "vision" / "dota" / f"{image}.png"
    rows = [line.split() for line in path.with_suffix(".txt").read_text().splitlines()[2:]]
    corners = np.array([row[:8] for row in rows if row[8] == label], float).reshape(-1, 4, 2)
    return Objects(f"DOTA {label}", path, np.hstack([corners.min(1), corners.max(1)]), corners.reshape(-1, 8))


def trees(name, image):
    path = TREES / image
    sides = ["xmin", "ymin", "xmax", "ymax"]
    if path.suffix == ".tif":
        rows = [[row[side] for side in sides] for row in csv.DictReader(path.with_suffix(".csv").open())]
    else:
        rows = [[box.findtext(side) for side in sides] for box in ET.parse(path.with_suffix(".xml")).iter("bndbox")]
    return Objects(f"NEON trees {name}", path, np.array(rows, float))


def boxes_of(numbered):
    return np.array([[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(numbered)], float)


def houses(name):
    boxes = boxes_of(ndimage.label(read(LEVIR / "label" / name)[0])[0])
    return Objects(
        f"LEVIR houses {name[:-14]}", LEVIR / "after" / name, boxes[(boxes[:, 2:] - boxes[:, :2]).min(1) > 10]
    )


def scored_objects():
    return [
        dota("P0706", "ship"),
        dota("P1888", "large-vehicle"),
        dota("P1888", "small-vehicle"),
        trees("SOAP", "SOAP_061.png"),
        trees("YELL", "2019_YELL_2_541000_4977000_image_crop.png"),
    ]


def development_objects():
    drawn = json.loads((Path(__file__).parent / "model-labelled-boxes.json").read_text())
    folder = SHARED / "samples" / "aerial-ucmerced"
    return [
        *(
            Objects(
                f"UC Merced {name}", folder / f"{name}.tif", np.array([box.split() for box in boxes.split(",")], float)
            )
            for name, boxes in drawn.items()
        ),
        trees("OSBS", "OSBS_029.tif"),
        houses("train_36_0512_0512.png"),
        houses("test_2_0000_0000.png"),
    ]


def scenes_without_ships():
    """Two of each of ten classes, drawn with a fixed seed."""
    random = np.random.default_rng(0)
    folders = [SCENES / "test" / name for name in DRY_CLASSES.split()]
    return [path for folder in folders for path in random.choice(sorted(folder.iterdir()), 2, replace=False)]


def footprints():
    """SpaceNet's buildings, numbered from 1 on the image's grid."""
    features = json.loads((SPACENET.parent / "geotiff_labels.geojson").read_text())["features"]
    with rasterio.open(SPACENET) as source:
        shapes = [(feature["geometry"], number) for number, feature in enumerate(features, 1)]
        return rasterize(shapes, source.shape, transform=source.transform)

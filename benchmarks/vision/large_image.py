"""Writes a 10,000 x 10,000 16-bit image of tanks on rough ground, a later one without the first row, and the boxes."""

import json
import sys
from pathlib import Path

import data
import numpy as np

SIDE, SPACING, RADIUS = 10_000, 1000, 110

folder, random = Path(sys.argv[1]), np.random.default_rng(0)
ground = random.integers(900, 1500, (3, SIDE // 20, SIDE // 20), "uint16").repeat(20, 1).repeat(20, 2)
image, boxes = ground.copy(), []
distance = np.hypot(*np.mgrid[-RADIUS:RADIUS, -RADIUS:RADIUS])
for top in range(0, SIDE, SPACING):
    for left in range(0, SIDE, SPACING):
        x, y = (int(start + random.integers(50, SPACING - 2 * RADIUS - 50)) for start in (left, top))
        image[:, y : y + 2 * RADIUS, x : x + 2 * RADIUS][:, distance < RADIUS] = 3000
        boxes.append([x, y, x + 2 * RADIUS, y + 2 * RADIUS])
data.write(folder / "large.tif", image, tiled=True, compress="deflate")
image[:, :SPACING] = ground[:, :SPACING]
data.write(folder / "large-later.tif", image, tiled=True, compress="deflate")
(folder / "boxes.json").write_text(json.dumps(boxes))

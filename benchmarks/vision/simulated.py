"""Pairs of dates simulated from the WHU-RS19 examples, on which the settings for change are chosen."""

import data
import numpy as np
from scipy import ndimage

SIDE = 256
GROUNDS = ["farmland", "meadow", "forest", "park", "residential", "pond", "river", "industrial"]
BUILT = ["residential", "commercial", "industrial", "parking"]
# How many areas are pasted, and their least and greatest side: a few fields, many houses, or nothing.
CHANGES = [(3, 50, 110), (14, 18, 44), (0, 0, 0)]


def crop(random, label):
    image = data.read(random.choice(sorted((data.SCENES / "examples" / label).iterdir())))
    top, left = (random.integers(length - SIDE) for length in image.shape[1:])
    return image[:, top : top + SIDE, left : left + SIDE] / 255


def noise(random, scale):
    field = ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), scale)
    return field / field.std()


def another_day(random, image):
    """Other vegetation, light, sharpness and alignment."""
    green = np.clip(0.3 + 12 * (image[1] - (image[0] + image[2]) / 2), 0, 1)
    growth = 1 + 0.08 * noise(random, 1.5) + 0.08 * noise(random, 8)
    dried = image * growth * (1 + random.uniform(0, 1) * np.array([0.35, 0.05, 0.1]))[:, None, None]
    image = np.clip(image + green * (dried - image), 0, 1) ** random.uniform(0.7, 1.4)
    image = image * random.uniform(0.75, 1.15) * random.uniform(0.9, 1.1, (3, 1, 1)) + random.uniform(0, 0.1)
    moved = np.mgrid[:SIDE, :SIDE] + np.array([random.uniform(-2, 2) + noise(random, 20) for _ in "yx"])
    blur = random.uniform(0, 1.2)
    image = [ndimage.map_coordinates(ndimage.gaussian_filter(band, blur), moved, mode="mirror") for band in image]
    return image + random.normal(0, 0.01, (3, SIDE, SIDE))


def pairs(seed):
    """Yields the earlier image, the later one and the pixels that changed."""
    random = np.random.default_rng(seed)
    for index, ground in enumerate(2 * GROUNDS):
        before = crop(random, ground)
        after, changed = before.copy(), np.zeros((SIDE, SIDE), bool)
        count, least, most = CHANGES[2 if index % 5 == 4 else (index + index // len(GROUNDS)) % 2]
        for _ in range(count):
            y, x = np.mgrid[:SIDE, :SIDE] - random.uniform(0, SIDE, (2, 1, 1))
            turned = (x + 1j * y) * np.exp(1j * random.uniform(0, np.pi))
            width, height = random.uniform(least, most, 2)
            area = (abs(turned.real) < width / 2) & (abs(turned.imag) < height / 2)
            after[:, area] = crop(random, random.choice([label for label in BUILT if label != ground]))[:, area]
            changed |= area
        yield *((255 * np.clip(image, 0, 1)).astype("uint8") for image in (before, another_day(random, after))), changed

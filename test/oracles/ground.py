"""Geodesic distances by pyproj. Standard input has lines of longitudes and latitudes, and the places to measure from."""

import json
import sys
from itertools import pairwise

import numpy as np
from pyproj import Geod, Transformer

GEOD = Geod(ellps="WGS84")


def least_distances(lines, places, epsg):
    """A line is straight in degrees."""
    dense = np.concatenate([np.linspace(a, b, 1500) for line in lines for a, b in pairwise(line)] or lines)
    longitudes, latitudes = Transformer.from_crs(epsg, 4326, always_xy=True).transform(*np.transpose(places))
    ones = np.ones(len(dense))
    return [GEOD.inv(lon * ones, lat * ones, *dense.T)[2].min() for lon, lat in zip(longitudes, latitudes)]


print(json.dumps([least_distances(**case) for case in json.load(sys.stdin)]))

"""Per-pixel trends by SciPy, for the series that arrive as JSON on standard input."""

import json
import sys

import numpy as np
from scipy import stats


def score_and_variance(y):
    """Kendall's S, with its variance under ties."""
    score = np.sign(y[None, :] - y[:, None])[np.triu_indices(len(y), 1)].sum()
    ties = np.unique(y, return_counts=True)[1]
    n = len(y)
    return score, (n * (n - 1) * (2 * n + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18


def plain(years, y):
    x, y = years[~np.isnan(y)], y[~np.isnan(y)]
    score, _ = score_and_variance(y)
    # SciPy's test has no continuity correction, so its z is rescaled.
    z = stats.norm.isf(stats.kendalltau(x, y, method="asymptotic").pvalue / 2)
    p = 2 * stats.norm.sf(z * (abs(score) - 1) / abs(score)) if score else 1.0
    return stats.theilslopes(y, x).slope, p


def seasonal(y):
    table = np.ma.masked_invalid(y.reshape(-1, 12))
    score, variance = np.sum([score_and_variance(month.compressed()) for month in table.T], axis=0)
    p = 2 * stats.norm.sf((abs(score) - 1) / variance**0.5) if score else 1.0
    return float(stats.mstats.sen_seasonal_slopes(table)[1]), p


given = json.load(sys.stdin)
years = np.array(given["dates"], dtype="datetime64[D]").astype(float) / 365.25
pixels = np.array(given["bands"], dtype=float).T
slope, p = np.array([plain(years, y) for y in pixels]).T
significant = stats.false_discovery_control(p) <= given["rate"]
by_season = np.array([seasonal(y) for y in pixels]).T
print(json.dumps({"plain": np.array([slope, p, significant]).tolist(), "seasonal": by_season.tolist()}))

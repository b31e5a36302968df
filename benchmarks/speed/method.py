"""What both peers need to know about the jobs."""

from datetime import date

SEASONS = {"spring": (3, 4, 5), "summer": (6, 7, 8), "autumn": (9, 10, 11), "winter": (12, 1, 2)}
OBSCURED_BITS = 0b11111
WAVELENGTH_OVER_C2 = 10.9 / 14387.7
ZONE_STATISTICS = ("count", "mean", "min", "max", "std", "sum")


def days_of(data):
    return sorted(path.name[:10] for path in data.glob("*_BT10.tif"))


def seasonal_means(means_by_day):
    seasons = [[mean for day, mean in means_by_day if int(day[5:7]) in months] for months in SEASONS.values()]
    return [sum(means) / len(means) for means in seasons]


def years_of(paths):
    return [date.fromisoformat(path.stem[-10:]).toordinal() / 365.25 for path in paths]


def means_of_each_season(means_by_day):
    """In order of time, so a year has two winters."""
    seasons = {}
    for day, mean in means_by_day:
        seasons.setdefault((12 * int(day[:4]) + int(day[5:7])) // 3, []).append(mean)
    return [sum(means) / len(means) for means in seasons.values()]

"""The science tools, each with the peer that a Python user would reach for. science_peers.py has the peers and inputs."""

from tool_jobs import ToolJob


def job(title, peer, inputs, files, tool, args, path_argument):
    larger = f"large/{files}"
    return ToolJob(title, peer, inputs, f"small/{files}", tool, args, larger, path_argument, kit="science")


TRAINING = {"training_path": "training.geojson", "field": "code"}

SCIENCE_JOBS = {
    "classify": job(
        "Random forest on 6 bands", "scikit-learn", "cover", "b*.tif", "classify_pixels", TRAINING, "bands"
    ),
    "smooth": job(
        "Whittaker smoothing of 46 dates", "NumPy in chunks", "seasons", "x_*.tif", "smooth_stack", {}, "stack"
    ),
    "phenology": job("Phenology of 46 dates", "NumPy in chunks", "seasons", "x_*.tif", "phenology", {}, "stack"),
}

WHOLE = "NumPy on whole arrays"
SCIENCE_JOBS |= {
    f"{name}_whole": SCIENCE_JOBS[name]._replace(peer=WHOLE, larger="") for name in ("smooth", "phenology")
}

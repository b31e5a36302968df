"""Times earth-agent beside its Python peers as whole processes, interleaved, and checks that the results agree.

It imports nothing large, since a child's peak memory starts from its parent's. It needs Linux or macOS.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DATA, OUT = ROOT / ".bench" / "data", ROOT / ".bench" / "out"
CONTENDERS = ("ours", "plain", "tuned")

JOBS = {
    "means": ("(a) mean of 200 LZW files", "calc_batch_image_mean", {"file_list": "series/*.tif"}),
    "ndvi": (
        "(b) NDVI of a full scene",
        "calculate_batch_ndvi",
        {"input_nir_paths": ["nir.tif"], "input_red_paths": ["red.tif"], "output_paths": ["ours.tif"]},
    ),
    "median": ("(c) exact median of a full scene", "calc_batch_image_median", {"file_list": ["nir.tif"]}),
}


def command(job, contender, node):
    if contender != "ours":
        return [sys.executable, HERE / f"{contender}.py", job, DATA, OUT / f"{contender}.tif"]
    _, tool, args = JOBS[job]
    flags = ["--args", json.dumps(args), "--data", DATA, "--out", OUT, "--json"]
    return [node, ROOT / "bin" / "earth-agent.js", "tool", tool, *flags]


def measure(arguments):
    """Returns seconds, peak megabytes and the value printed."""
    began = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status != 0:
        sys.exit(f"{arguments} failed: {printed.decode()}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, json.loads(printed)["value"]


def agree(ours, theirs):
    if isinstance(theirs, str):
        return subprocess.run([sys.executable, HERE / "data.py", "same", ours[0], theirs], check=False).returncode == 0
    return len(ours) == len(theirs) and all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs))


def compare(job, node, rounds):
    runs = {contender: [] for contender in CONTENDERS}
    # The first round only warms the file cache.
    for _ in range(rounds + 1):
        for contender in CONTENDERS:
            (OUT / f"{contender}.tif").unlink(missing_ok=True)
            runs[contender].append(measure(command(job, contender, node)))
    for peer in CONTENDERS[1:]:
        if not agree(runs["ours"][-1][2], runs[peer][-1][2]):
            sys.exit(f"{JOBS[job][0]}: our result differs from {peer}'s.")
    ours, plain, tuned = (statistics.median(run[0] for run in runs[name][1:]) for name in CONTENDERS)
    memory = " / ".join(f"{max(run[1] for run in runs[name]):.0f}" for name in CONTENDERS)
    seconds = f"{ours:.2f} / {plain:.2f} / {tuned:.2f}"
    print(f"| {JOBS[job][0]} | {plain / ours:.1f}x | {tuned / ours:.1f}x | {seconds} | {memory} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--node", default="node")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--job", choices=JOBS, action="append")
    options = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    if not (DATA / "ready").exists():
        print("Writing the inputs…", file=sys.stderr)
        subprocess.run([sys.executable, HERE / "data.py", "write", DATA], check=True)
        (DATA / "ready").touch()
    print(f"{os.cpu_count()} cores; medians of {options.rounds} rounds; triples are ours / plain / tuned.\n")
    print("| Job | Against plain | Against tuned | Seconds | Peak MB |\n|---|---|---|---|---|")
    for job in options.job or JOBS:
        compare(job, options.node, options.rounds)
    print("\nAll results agree.")


if __name__ == "__main__":
    main()

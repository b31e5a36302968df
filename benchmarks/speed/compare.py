"""Times earth-agent beside its Python peers as whole processes, interleaved, and checks that the results agree."""

import argparse
import json
import os
import subprocess
import sys

from harness import BENCH, HERE, ROOT, earth_agent, inputs, interleave, out_folder
from jobs import COMPOSITE_CALL, JOBS, call
from science_jobs import SCIENCE_JOBS
from tool_jobs import TOOL_JOBS

TOOL_JOBS |= SCIENCE_JOBS
STORAGE = {"tiles": "deflate tiles", "none": "one plain strip", "deflate": "one deflate strip", "lzw": "one LZW strip"}


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*headings):
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def floor_of(node, paths):
    return [node, BENCH / "floor" / "floor.js", *sorted(paths)]


def compare(name, node, rounds):
    job = JOBS[name]
    data = inputs(job.inputs)
    commands = {
        "ours": earth_agent(node, job.calls, data),
        **{peer: [sys.executable, HERE / f"{peer}.py", name, data, out_folder(peer)] for peer in job.peers},
        "floor": floor_of(node, data.glob(job.reads)),
    }
    ours, plain, tuned, floor = interleave(commands, rounds).values()
    outcomes = ours.printed.splitlines() if len(job.calls) > 1 else [ours.printed]
    values = [json.loads(outcome)["value"] for outcome in outcomes]
    for peer, theirs in zip(job.peers, (plain, tuned)):
        if not job.agrees(values, json.loads(theirs.printed)["value"], peer):
            sys.exit(f"{job.title}: our result differs from {peer}'s.")
    ratios = [f"{peer.seconds / ours.seconds:.1f}x" for peer in (plain, tuned)]
    seconds = " / ".join(f"{run.seconds:.2f}" for run in (ours, plain, tuned))
    memory = " / ".join(f"{run.megabytes:.0f}" for run in (ours, plain, tuned))
    row(job.title, *ratios, seconds, f"{floor.seconds:.2f}", f"{ours.seconds / floor.seconds:.2f}x", memory)


def compare_tool(name, node, rounds):
    job = TOOL_JOBS[name]
    data, peers = inputs(job.inputs, f"{job.kit}_inputs.py"), [sys.executable, HERE / f"{job.kit}_peers.py"]

    def on(files):
        return earth_agent(node, [call(job.tool, **job.args, **{job.path_argument: files})], data)

    commands = {"ours": on(job.files), "peer": [*peers, "run", name, data, out_folder("peer")]}
    ours, peer = interleave(commands, rounds).values()
    check = [*peers, "agrees", name, json.dumps(json.loads(ours.printed)["value"]), peer.printed]
    if subprocess.run(check, check=False).returncode != 0:
        sys.exit(f"{job.title}: our result differs from {job.peer}'s.")
    larger = job.larger and interleave({"ours": on(job.larger)}, 1)["ours"]
    row(
        job.title,
        job.peer,
        f"{ours.cpu_seconds / peer.cpu_seconds:.2f}",
        f"{ours.seconds / peer.seconds:.2f}",
        f"{ours.cpu_seconds:.2f} / {peer.cpu_seconds:.2f}",
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
        f"{larger.cpu_seconds / ours.cpu_seconds:.1f}x, {larger.megabytes:.0f} MB" if larger else "",
    )


def composite(node, rounds):
    data = inputs("zones_apart")
    commands = {"floor": floor_of(node, data.glob("*.tif")), "ours": earth_agent(node, [COMPOSITE_CALL], data)}
    floor, ours = interleave(commands, rounds).values()
    check = [sys.executable, HERE / "data.py", "is_median", json.loads(ours.printed)["value"], data]
    if subprocess.run(check, check=False).returncode != 0:
        sys.exit("The composite is not the median of its scenes.")
    times = f"{ours.seconds / floor.seconds:.1f} times its floor: {ours.seconds:.2f} and {floor.seconds:.2f} s"
    print(f"\nA median composite of 50 scenes in two UTM zones peaks at {ours.megabytes:.0f} MB, and takes {times}.")


def start_up(node, rounds):
    commands = {"ours": [node, ROOT / "bin" / "earth-agent.js", "--help"], "bare": [node, "-e", ""]}
    ours, bare = (run.seconds for run in interleave(commands, 4 * rounds).values())
    print(f"\n--help takes {ours / bare:.1f} times as long as bare Node: {ours * 1e3:.0f} and {bare * 1e3:.0f} ms.")


def grow(title, calls, data, node, rounds):
    commands = {size: earth_agent(node, [own], data) for size, own in zip(("small", "large"), calls)}
    small, large = interleave(commands, rounds).values()
    seconds, memory = f"{small.seconds:.2f} / {large.seconds:.2f}", f"{small.megabytes:.0f} / {large.megabytes:.0f}"
    row(title, f"{large.seconds / small.seconds:.1f}x", seconds, memory)


def growth(node, rounds):
    table("Mean of", "Time at ten times the size", "Seconds", "Peak MB")
    for kind, title in STORAGE.items():
        calls = [call("calc_batch_image_mean", file_list=[f"{kind}_{size}.tif"]) for size in ("small", "large")]
        grow(f"25 and 250 million pixels in {title}", calls, inputs("growth"), node, rounds)
    series, links = inputs("series"), BENCH / "data" / "links"
    links.mkdir(exist_ok=True)
    for path in series.glob("*.tif"):
        for copy in "abcdefghij":
            if not (links / f"{copy}_{path.name}").exists():
                os.link(path, links / f"{copy}_{path.name}")
    calls = [call("calc_batch_image_mean", file_list=pattern) for pattern in ("a_*.tif", "*.tif")]
    grow("200 and 2,000 files", calls, links, node, rounds)


def main():
    extras = {"composite": composite, "start": start_up, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--node", default="node")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--job", choices=[*JOBS, *TOOL_JOBS, *extras], action="append")
    options = parser.parse_args()
    chosen = options.job or [*JOBS, *TOOL_JOBS, *extras]
    print(f"{os.cpu_count()} cores; medians of {options.rounds} rounds; triples are ours / plain / tuned.")
    print("For the query, plain is xarray with Dask, and nobody writes a file.")
    if jobs := [name for name in chosen if name in JOBS]:
        table("Job", "Against plain", "Against tuned", "Seconds", "Floor", "Over the floor", "Peak MB")
        for name in jobs:
            compare(name, options.node, options.rounds)
        print("\nAll results agree.")
    if jobs := [name for name in chosen if name in TOOL_JOBS]:
        table("Job", "Peer", "CPU, ours / peer's", "Clock", "CPU seconds", "Peak MB", "CPU at ten times the size")
        for name in jobs:
            compare_tool(name, options.node, options.rounds)
    for name in chosen:
        if name in extras:
            extras[name](options.node, options.rounds)


if __name__ == "__main__":
    main()

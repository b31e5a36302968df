"""Runs and measures whole processes. It needs Linux or macOS.

It imports nothing large, since a child's peak memory starts from its parent's.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BENCH = ROOT / ".bench"
# Node 20 parses these certificates before it runs anything, and no job uses the network.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "NODE_EXTRA_CA_CERTS"}


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    printed: str
    cpu_seconds: float


def inputs(name, writer="data.py"):
    folder = BENCH / "data" / name
    if not (folder / ".ready").exists():
        print(f"Writing the inputs in {folder}…", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, HERE / writer, "write", name, folder], check=True)
        (folder / ".ready").touch()
    return folder


def out_folder(contender):
    return BENCH / "out" / contender


def earth_agent(node, calls, data):
    """One call runs as `tool NAME`, and several as `tool --batch`."""
    common = [node, ROOT / "bin" / "earth-agent.js", "tool"]
    folders = ["--data", data, "--out", out_folder("ours"), "--json"]
    if len(calls) == 1:
        return [*common, calls[0]["tool"], "--args", json.dumps(calls[0]["args"]), *folders]
    (BENCH / "batch.jsonl").write_text("\n".join(map(json.dumps, calls)))
    return [*common, "--batch", BENCH / "batch.jsonl", *folders]


def measure(arguments):
    began = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=ENVIRONMENT, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status != 0:
        sys.exit(f"{arguments} failed: {printed}")
    if '"spared"' in printed:
        seconds += json.loads(printed)["spared"]
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Measure(seconds, megabytes, printed, usage.ru_utime + usage.ru_stime)


def interleave(commands, rounds):
    """For each contender: its median time, its highest peak of memory, and what it printed last."""
    runs = {contender: [] for contender in commands}
    # The first round only warms the file cache.
    for _ in range(rounds + 1):
        for contender, arguments in commands.items():
            shutil.rmtree(out_folder(contender), ignore_errors=True)
            out_folder(contender).mkdir(parents=True)
            # Otherwise one contender's files would be flushed on the next one's time.
            os.sync()
            runs[contender].append(measure(arguments))
    return {
        contender: Measure(
            statistics.median(run.seconds for run in own[1:]),
            max(run.megabytes for run in own),
            own[-1].printed,
            statistics.median(run.cpu_seconds for run in own[1:]),
        )
        for contender, own in runs.items()
    }

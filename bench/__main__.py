"""Runs the benchmarks whose names contain any of the arguments, or all of them."""

import importlib
import pkgutil
import sys

import bench
from bench.harness import BENCHMARKS, Result


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def row(result: Result) -> str:
    peers = sorted(result.peers.items(), key=lambda peer: peer[1])
    ratio = peers[0][1] / result.ours
    cells = [
        result.work + (f" ({result.remark})" if result.remark else ""),
        seconds(result.ours),
        ", ".join(f"{name} {seconds(time)}" for name, time in peers),
        f"{ratio:.3g}×",
        f"{result.target:.3g}×" + ("" if ratio >= result.target else ", missed"),
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    for module in pkgutil.iter_modules(bench.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"bench.{module.name}")
    wanted = sys.argv[1:] or [""]
    chosen = [run for name, run in BENCHMARKS.items() if any(word in name for word in wanted)]
    if not chosen:
        sys.exit(f"No such benchmark. Choose from: {', '.join(BENCHMARKS)}")
    print("| Work | oddsmith | Peers | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for run in chosen:
        print(row(run()), flush=True)


main()

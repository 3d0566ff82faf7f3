#!/usr/bin/env python3
"""The figures of docs/large-spaces.md. Each measure starts from an empty cache of its own."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any


class Bench:
    def __init__(self, study: str, folder: Path) -> None:
        self.study = study
        self.folder = folder
        self.env = os.environ | {"TOURNEY_CACHE_DIR": str(folder / "cache")}

    def call(self, *words: str) -> float:
        start = time.monotonic()
        subprocess.run([self.study, *words], env=self.env, check=True)
        return time.monotonic() - start

    def tune(self, workload: str, flags: list[str]) -> None:
        with tempfile.TemporaryDirectory() as store:
            wall = self.call("tune", workload, "--attempts", "100", "--store", store, *flags)
            run = json.loads(next(Path(store).rglob("*.json")).read_text())["run"]
        compiling = sum(one.get("compile_seconds", 0) for one in run["attempts"])
        print(
            f"  {wall:.2f} s in all, {run['readiness_seconds']:.2f} s of search,"
            f" {compiling:.0f} s of compilers {' '.join(flags)}",
            flush=True,
        )

    def times(self, workload: str, name: str) -> dict[str, float]:
        """The same seed draws the same configs each time."""
        out = self.folder / name
        draws = ["--arms", "random", "--repetitions", "1", "--attempts", "40"]
        self.call("run", "--workloads", workload, *draws, "--out", str(out))
        run: dict[str, Any] = json.loads(next((out / "runs").rglob("*.json")).read_text())
        return {json.dumps(one["config"]): one["us"] for one in run["attempts"] if one["us"]}

    def disturbance(self, workload: str, load: str) -> None:
        self.times(workload, "filling")
        quiet = self.times(workload, "quiet")
        again = self.times(workload, "again")
        line = [self.study, "compile", load, "--variants", "2000", "--compilers", "15"]
        with subprocess.Popen(line, env=self.env) as compilers:
            time.sleep(4)
            busy = self.times(workload, "busy")
            if compilers.poll() is not None:
                raise SystemExit("the compilers ended too soon; give --load a larger space")
            compilers.terminate()
        for name, other in ("quiet again", again), ("beside 15 compilers", busy):
            ratios = [other[config] / us for config, us in quiet.items()]
            gaps = [abs(ratio - 1) for ratio in ratios]
            print(
                f"{workload}, {name}: {len(ratios)} configs of {statistics.median(quiet.values()):.1f}"
                f" us; median ratio {statistics.median(ratios):.4f},"
                f" median gap {statistics.median(gaps):.2%}, largest {max(gaps):.2%}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `tune`.")
    parser.add_argument("study")
    parser.add_argument("measure", choices=["empty", "full", "busy"])
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--load", default="cub_scan_f32", help="what the busy compilers compile")
    given, flags = parser.parse_known_args()
    for workload in given.workloads:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(given.study, Path(folder))
            if given.measure == "busy":
                bench.disturbance(workload, given.load)
                continue
            if given.measure == "full":
                print(f"  filled in {bench.call('compile', workload):.1f} s", flush=True)
            for _ in range(3 if given.measure == "full" else 1):
                bench.tune(workload, flags)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures what an exported dispatch loses on shapes that are drawn afterwards: docs/ranges.md.

With --all, it does so for the families of studies/recorded/dispatch.csv.
"""

import argparse
import csv
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from tunings import run, timed_together, tuned

ROOT = Path(__file__).resolve().parents[2]
COLUMNS = ["workload", "us", "best_us", "default_us", "listed_us"]


class Case(NamedTuple):
    study: str
    pattern: str
    header: str
    bounds: str


ROWS = "rows=64:16384,cols=128:32768"
RECORDED = [
    Case(
        "build/bin/head_to_head",
        "matmul-{m}x{k}x{n}",
        "kernels/matmul/matmul.cuh",
        "m=64:8192,k=128:8192:8,n=128:8192:8",
    ),
    Case("build/bin/head_to_head", "softmax-{rows}x{cols}", "kernels/softmax/softmax.cuh", ROWS),
    Case("build/bin/head_to_head", "rms_norm-{rows}x{cols}", "kernels/rms_norm/rms_norm.cuh", ROWS),
    Case(
        "build/bin/first_study",
        "transpose-{rows}x{cols}",
        "studies/examples/transpose.cuh",
        "rows=64:16384,cols=64:16384",
    ),
]


def draw(case: Case, count: int, seed: int) -> list[str]:
    """Sizes are even in the logarithm. Half are multiples of 64, and the rest anything."""
    generator = random.Random(seed)
    ids: set[str] = set()
    for _ in range(100 * count):
        sizes = {}
        for name, span in (part.split("=") for part in case.bounds.split(",")):
            numbers = [int(number) for number in span.split(":")]
            least, most, step = numbers[0], numbers[:2][-1], (numbers[2:] or [1])[0]
            size = least * (most / least) ** generator.random()
            if generator.random() < 0.5:
                size = min(max(64 * round(size / 64), least), most)
            sizes[name] = least + int(size - least) // step * step
        if len(ids) < count:
            ids.add(case.pattern.format(**sizes))
    return sorted(ids)


def choices(case: Case, store: Path, ids: list[str]) -> list[Any]:
    """Exports the store, and asks the header itself."""
    family = case.pattern.split("-")[0]
    header, program = store / "tuned.cuh", store / "choice"
    exporting = ["--store", store, "--out", header, "--include", Path(case.header).resolve()]
    print(run(case.study, "export", *exporting, "--max-variants", 8), end="")
    flags = ["-std=c++20", "-O2", "-arch=sm_90a", "--extended-lambda", "--expt-relaxed-constexpr"]
    flags += [f"-I{ROOT}", f"-I{ROOT}/include", f'-DHEADER="{header}"']
    flags += [f"-DDISPATCH=tuned::{family}", "-o", str(program)]
    run(os.environ.get("CUDACXX", "nvcc"), *flags, ROOT / "tools/benchmarks/choice.cu")
    answers = [json.loads(line) for line in run(program, text="\n".join(ids)).splitlines()]
    times = [answer["ns"] for answer in answers]
    print(f"  A choice takes {statistics.median(times):.0f} ns, and {max(times):.0f} at most.")
    return [answer["config"] for answer in answers]


def measure(case: Case, count: int, seed: int, work: Path) -> list[list[Any]]:
    family = case.pattern.split("-")[0]
    start = time.monotonic()
    ranged = ["--family", family, "--range", case.bounds, "--store", work / "range"]
    print(run(case.study, "tune", *ranged), f" That took {time.monotonic() - start:.0f} s.")
    run(case.study, "tune", family, "--store", work / "list")
    ids = draw(case, count, seed)
    of_range, of_list = (choices(case, work / store, ids) for store in ("range", "list"))
    own = tuned(case.study, ids, work / "own", "--attempts", 160)
    configs = {
        workload: [of_range[at], own[at]["leaders"][0], None, of_list[at]]
        for at, workload in enumerate(ids)
    }
    rows: list[list[Any]] = [
        [workload, *(round(us, 3) for us in times)]
        for workload, times in timed_together(case.study, configs, work).items()
    ]
    for name, column in [("the range", 1), ("the study's shapes", 4), ("the default", 3)]:
        losses = [row[column] / row[2] for row in rows]
        mean = statistics.geometric_mean(losses)
        print(f"{family}, by {name}: {mean:.3f} of the best, and {max(losses):.3f} at worst")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--all", action="store_true")
    which.add_argument("--case", nargs=4, metavar=("STUDY", "ID_PATTERN", "HEADER", "BOUNDS"))
    parser.add_argument("--shapes", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    with given.out.open("x", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(COLUMNS)
        for case in RECORDED if given.all else [Case(*given.case)]:
            with tempfile.TemporaryDirectory() as work:
                table.writerows(measure(case, given.shapes, given.seed, Path(work)))
            file.flush()


if __name__ == "__main__":
    main()

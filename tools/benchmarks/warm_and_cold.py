#!/usr/bin/env python3
"""Tunes a workload cold and warm, and times both winners under both: docs/policies/objective.md."""

import argparse
import json
import tempfile
from pathlib import Path

from tunings import timed_together, tuned

OBJECTIVES = ("time", "warm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("workload")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        winners = [
            tuned(given.study, given.workload, work / "own", objective=one)["leaders"][0]
            for one in OBJECTIVES
        ]
        cold, warm = (
            timed_together(given.study, given.workload, winners, work / one, one)
            for one in OBJECTIVES
        )
    for objective, winner, cold_us, warm_us in zip(OBJECTIVES, winners, cold, warm):
        print(f"By {objective}: {cold_us:.2f} us cold, {warm_us:.2f} warm, {json.dumps(winner)}")


if __name__ == "__main__":
    main()

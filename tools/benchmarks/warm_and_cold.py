#!/usr/bin/env python3
"""Tunes a workload cold and warm, and times both winners under both: docs/policies/objective.md."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from tunings import arm_that_tries, tuned

OBJECTIVES = ("time", "warm")


def times_in(tuning: Any, configs: list[Any]) -> list[float]:
    return [
        next(line["us"] for line in tuning["finals"] if line["config"] == one) for one in configs
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("workload")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        ids = [given.workload]
        winners = [
            tuned(given.study, ids, work / "own", objective=one)[0]["leaders"][0]
            for one in OBJECTIVES
        ]
        arm = arm_that_tries({given.workload: winners}, work / "winners.json")
        cold, warm = (
            times_in(tuned(given.study, ids, work / one, "--arm", arm, objective=one)[0], winners)
            for one in OBJECTIVES
        )
    for objective, winner, cold_us, warm_us in zip(OBJECTIVES, winners, cold, warm):
        print(f"By {objective}: {cold_us:.2f} us cold, {warm_us:.2f} warm, {json.dumps(winner)}")


if __name__ == "__main__":
    main()

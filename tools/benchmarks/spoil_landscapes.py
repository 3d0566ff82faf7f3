#!/usr/bin/env python3
"""Copies Kernel Tuner's landscapes with their times shuffled or reversed: a useless prior."""

import argparse
import gzip
import json
import random
from pathlib import Path
from typing import Any


def places_of_times(landscape: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Gives the object and the key of each correct config's time, in a cache or in T4 results."""
    if "cache" in landscape:
        places = [(entry, "time") for entry in landscape["cache"].values()]
    else:
        places = [
            (measured, "value")
            for result in landscape["results"]
            for measured in result["measurements"]
            if measured["name"] == "time"
        ]
    return [(holder, key) for holder, key in places if isinstance(holder.get(key), float)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("how", choices=["shuffle", "reverse"])
    parser.add_argument("out", type=Path, help="the folder to write to")
    parser.add_argument("files", type=Path, nargs="+", help="gzipped caches or T4 results")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    for file in given.files:
        landscape = json.loads(gzip.decompress(file.read_bytes()))
        places = sorted(places_of_times(landscape), key=lambda place: place[0][place[1]])
        times = [holder[key] for holder, key in reversed(places)]
        if given.how == "shuffle":
            random.Random(f"{given.seed} {file.name}").shuffle(times)
        for (holder, key), time in zip(places, times, strict=True):
            holder[key] = time
        (given.out / file.stem).write_text(json.dumps(landscape))


if __name__ == "__main__":
    main()

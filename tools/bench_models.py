#!/usr/bin/env python3
"""Times the winners of studies/models.cu beside the libraries: docs/models.md.

Exits with 1 if one of ours is wrong, or if a workload has no peer that runs.
"""

import argparse
import csv
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import formulas
import torch
from side_by_side import inputs
from side_by_side.peers import PEERS
from side_by_side.timer import Call, median_us

FINALISTS = 3


@dataclass
class Workload:
    id: str
    family: str
    shape: dict[str, int]
    bounds: list[float]
    given: inputs.Inputs
    expected: formulas.Outputs

    @staticmethod
    def of(stored: dict[str, Any]) -> "Workload":
        family, shape = stored["family"], stored["shape"]
        given = inputs.draw(family, stored["types"], shape)
        bounds = [float(one) for one in re.findall(r"<= ([^\s,]+)", stored["checks"])]
        expected = formulas.evaluate(family, shape, given.__getitem__)
        return Workload(stored["id"], family, shape, bounds, given, expected)

    def errors(self, call: Call) -> list[tuple[float, float]]:
        result = call()
        outputs = result if isinstance(result, tuple) else (result,)
        return [
            formulas.errors(outputs[at].reshape(truth.shape), truth)
            for at, truth in enumerate(self.expected.values())
        ]


def our_call(package: str, work: Workload) -> Call:
    operator = getattr(getattr(torch.ops, package), work.family).default
    known = work.given | work.shape
    arguments = [
        bool(known[one.name]) if one.type == torch.BoolType.get() else known[one.name]
        for one in operator._schema.arguments
    ]
    return partial(operator, *arguments)


def peer_calls(work: Workload) -> Iterator[tuple[str, Call]]:
    """Those that run and agree with the formula. It says why each of the others is left out."""

    def leave_out(name: str, reason: object) -> None:
        print(f"  {name} is left out: {repr(reason)[:200]}", file=sys.stderr)

    for library, peer in PEERS[formulas.FORMULAS[work.family]].items():
        try:
            calls = peer(work.given, work.shape)
        except Exception as problem:  # noqa: BLE001 - each library has its own.
            leave_out(library, problem)
            continue
        for rank, call in enumerate(calls, 1):
            name = f"{library} #{rank}" if len(calls) > 1 else library
            try:
                found = work.errors(call)
            except Exception as problem:  # noqa: BLE001
                leave_out(name, problem)
                continue
            # A peer need only show that it does the same job.
            if all(l2 <= max(4 * work.bounds[0], 1e-4) for l2, _ in found):
                yield name, call
            else:
                leave_out(name, f"its errors are {found}")


def copy_call(work: Workload) -> Call:
    """It moves as many bytes as the tensors hold."""
    width = next(iter(work.given.values())).element_size()
    held = sum(one.nbytes for one in work.given.values())
    held += width * sum(one.numel() for one in work.expected.values())
    source = torch.zeros(held // 2, dtype=torch.uint8)
    return partial(torch.empty_like(source).copy_, source)


def measure(package: str, work: Workload) -> dict[str, object]:
    ours = our_call(package, work)
    found = work.errors(ours)
    if not all(l2 <= work.bounds[0] and worst <= work.bounds[1] for l2, worst in found):
        raise ValueError(f"its errors against float64 are {found}, past {work.bounds}")
    peers = dict(peer_calls(work))
    if not peers:
        raise ValueError("no peer runs")
    heats = median_us(peers, rounds=3, rest_seconds=0)
    best = sorted(heats, key=heats.__getitem__)[:FINALISTS]
    finalists = {name: peers[name] for name in best} | {"ours": ours, "copy": copy_call(work)}
    us = median_us(finalists, rounds=15, rest_seconds=min(0.02, 10e-6 * heats[best[0]]))
    peer = min(best, key=us.__getitem__)
    print(f"  {us['ours']:.2f} us, {us['ours'] / us[peer]:.3f} of {peer}'s time", flush=True)
    return {
        "us": round(us["ours"], 3),
        "peer": peer,
        "peer_us": round(us[peer], 3),
        "copy_us": round(us["copy"], 3),
        "peers_tried": "; ".join(dict.fromkeys(name.split(" #")[0] for name in peers)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", help="installed from `models export --python`")
    parser.add_argument(
        "--store", type=Path, default=Path("tuned"), help="that it was exported from"
    )
    parser.add_argument("--workloads", default="*", help="a pattern of ids, such as 'matmul*'")
    parser.add_argument(
        "--out", type=Path, required=True, help="a CSV file that does not exist yet"
    )
    given = parser.parse_args()
    import_module(given.package)
    torch.set_default_device("cuda")
    gpu = torch.cuda.get_device_name()
    tunings = [json.loads(path.read_bytes()) for path in sorted(given.store.glob("*/time/*.json"))]
    tunings = [
        one
        for one in tunings
        if one["workload"]["gpu"] == gpu and fnmatch(one["workload"]["id"], given.workloads)
    ]
    if not tunings:
        parser.error(f"{given.store} holds no such tunings of the {gpu}")
    if given.out.exists():
        parser.error(f"{given.out} exists; move it, or name another file")

    print(f"{gpu}, PyTorch {torch.__version__}")
    status = 0
    columns = ["workload", "config", "us", "peer", "peer_us", "copy_us", "peers_tried"]
    with given.out.open("x", newline="", encoding="utf-8", buffering=1) as file:
        table = csv.DictWriter(file, columns, lineterminator="\n")
        table.writeheader()
        for tuning in tunings:
            row = {"workload": tuning["workload"]["id"], "config": json.dumps(tuning["leaders"][0])}
            print(row["workload"], flush=True)
            try:
                table.writerow(row | measure(given.package, Workload.of(tuning["workload"])))
            except ValueError as problem:
                print(f"  FAILED: {problem}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Compares the folders that `STUDY dump` writes with the float64 formulas of formulas.py.

Exits with 1 if an output is past its family's bounds, and with 2 if a folder cannot be compared.
"""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from formulas import errors, evaluate
from torch import Tensor


def load(folder: Path, name: str) -> Tensor:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.from_numpy(np.load(folder / f"{name}.npy")).to(device, torch.float64)


def compare(folder: Path) -> bool:
    """Prints a line for each output in a dump, and returns whether all are within the bounds."""
    dump = json.loads((folder / "dump.json").read_text(encoding="utf-8"))
    bounds = dump["tolerance"]
    all_pass = True
    for name, expected in evaluate(dump["family"], dump["shape"], partial(load, folder)).items():
        got = load(folder, name)
        if got.shape != expected.shape:
            raise ValueError(f"{name} is {list(got.shape)}, but should be {list(expected.shape)}")
        relative_l2, worst = errors(got, expected)
        passes = relative_l2 <= bounds["relative_l2"] and worst <= bounds["worst"]  # NaN fails.
        all_pass &= passes
        print(
            f"{'ok  ' if passes else 'FAIL'} {dump['workload']:<36} {name:<6}"
            f" relative L2 {relative_l2:.2e} (bound {bounds['relative_l2']:.1e})"
            f"  worst {worst:.2e} (bound {bounds['worst']:.1e})"
        )
    return all_pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", metavar="DIR", nargs="+", type=Path, help="from STUDY dump WORKLOAD --out DIR"
    )
    status = 0
    for folder in parser.parse_args().folders:
        try:
            status = max(status, 0 if compare(folder) else 1)
        except KeyError as missing:
            print(f"{folder}: dump.json has no {missing}; dump it again", file=sys.stderr)
            status = 2
        except (OSError, EOFError, RuntimeError, TypeError, ValueError) as problem:
            print(f"{folder}: cannot compare: {problem}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())

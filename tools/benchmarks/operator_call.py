#!/usr/bin/env python3
"""The host's time for a call of the tutorial's operator, beside a built-in's: docs/shipping.md."""

import statistics
import time
from collections.abc import Callable

import my_kernels
import torch

CALLS = 200  # Few enough that the GPU's queue never fills.


def microseconds(operator: Callable[[torch.Tensor], object], x: torch.Tensor) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        operator(x)
    return 1e6 * (time.perf_counter() - start) / CALLS


def main() -> None:
    x = torch.randn(64, 64, device="cuda")
    rounds = [
        [microseconds(one, x) for one in (my_kernels.transpose, torch.neg)] for _ in range(101)
    ]
    ours, theirs = map(statistics.median, zip(*rounds))
    print(f"{torch.cuda.get_device_name()}: {ours:.2f} us a call, and torch.neg {theirs:.2f}")


if __name__ == "__main__":
    main()

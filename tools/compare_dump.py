#!/usr/bin/env python3
"""Compares the folders that `STUDY dump` writes with PyTorch formulas in float64.

The formulas share nothing with the families' own references, so they catch a mistake that a kernel
and its reference have in common. Exits with 1 if an output is past its family's bounds, and with 2
if a folder cannot be compared.
"""

import argparse
import inspect
import json
import math
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

# A formula's parameters are named after a family's inputs, and its results after the outputs.
Outputs = dict[str, Tensor]

CHUNK = 128


def matmul(a: Tensor, b: Tensor) -> Outputs:
    return {"c": a @ b}


def attention(q: Tensor, k: Tensor, v: Tensor) -> Outputs:
    # One head at a time, because the scores of all heads may not fit in memory.
    heads = [
        torch.softmax(queries @ keys.T / math.sqrt(q.shape[-1]), dim=-1) @ values
        for queries, keys, values in zip(*(t.flatten(0, 1) for t in (q, k, v)), strict=True)
    ]
    return {"out": torch.stack(heads).reshape(q.shape)}


def fp8_attention(q: Tensor, k: Tensor, v: Tensor) -> Outputs:
    return attention(q, k, v.mT)


def grouped_gemm(a: Tensor, offsets: Tensor, b: Tensor) -> Outputs:
    groups = zip(pairwise(offsets.long().tolist()), b, strict=True)
    return {"c": torch.cat([a[first:last] @ matrix for (first, last), matrix in groups])}


def swiglu(a: Tensor, b: Tensor) -> Outputs:
    return {"y": torch.nn.functional.silu(a) * b}


def softmax(x: Tensor) -> Outputs:
    return {"y": torch.softmax(x, dim=-1)}


def rms_norm(x: Tensor, weight: Tensor) -> Outputs:
    return {"y": torch.nn.functional.rms_norm(x, weight.shape, weight, eps=1e-5)}


def rope(q: Tensor, k: Tensor, cos: Tensor, sin: Tensor) -> Outputs:
    def rotate(x: Tensor) -> Tensor:
        x1, x2 = x.chunk(2, dim=-1)
        return x * cos[:, None] + torch.cat([-x2, x1], dim=-1) * sin[:, None]

    return {"q_out": rotate(q), "k_out": rotate(k)}


def gdn_fwd_h(k: Tensor, w: Tensor, u: Tensor, g: Tensor) -> Outputs:
    batch, _, heads, head_size = k.shape
    h = k.new_zeros(batch, heads, head_size, u.shape[-1])
    states = []
    by_head = (t.transpose(1, 2).split(CHUNK, dim=2) for t in (k, w, u, g[..., None]))
    for k_chunk, w_chunk, u_chunk, g_chunk in zip(*by_head, strict=True):
        states.append(h)
        g_last = g_chunk[:, :, -1:]
        v = (u_chunk - w_chunk @ h) * torch.exp(g_last - g_chunk)
        h = h * torch.exp(g_last) + k_chunk.mT @ v
    return {"h": torch.stack(states, dim=1)}


def mamba2_chunk_scan(
    cb: Tensor, x: Tensor, dt: Tensor, dA: Tensor, C: Tensor, prev: Tensor, D: Tensor
) -> Outputs:
    chunks = []
    by_head = (t.transpose(1, 2).split(CHUNK, dim=2) for t in (x, C))
    for at, (x_chunk, c_chunk) in enumerate(zip(*by_head, strict=True)):
        steps = x_chunk.shape[2]  # The last chunk may be short.
        decay = dA[:, :, at, :steps, None]
        mix = (
            cb[:, at, :, :steps, :steps] * torch.exp(decay - decay.mT) * dt[:, :, at, None, :steps]
        )
        carried = torch.exp(decay) * (c_chunk @ prev[:, at].mT)
        chunks.append(mix.tril() @ x_chunk + carried + D[:, None, None] * x_chunk)
    return {"out": torch.cat(chunks, dim=2).transpose(1, 2)}


FORMULAS: dict[str, Callable[..., Outputs]] = {
    "matmul": matmul,
    "matmul_split_k": matmul,
    "attention": attention,
    "fp8_attention": fp8_attention,
    "grouped_gemm": grouped_gemm,
    "swiglu": swiglu,
    "softmax": softmax,
    "rms_norm": rms_norm,
    "rope": rope,
    "gdn_fwd_h": gdn_fwd_h,
    "mamba2_chunk_scan": mamba2_chunk_scan,
}


def load(folder: Path, name: str) -> Tensor:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.from_numpy(np.load(folder / f"{name}.npy")).to(device, torch.float64)


def errors(got: Tensor, expected: Tensor) -> tuple[float, float]:
    """The relative L2 error, and the worst |error| / (|expected| + rms of expected)."""
    error = (got - expected).abs()
    if not error.any():  # Exact, even where all that is expected is zero.
        return 0.0, 0.0
    rms = expected.square().mean().sqrt()
    return float(error.norm() / expected.norm()), float((error / (expected.abs() + rms)).max())


def compare(folder: Path) -> bool:
    """Prints a line for each output in a dump, and returns whether all are within the bounds."""
    dump = json.loads((folder / "dump.json").read_text(encoding="utf-8"))
    formula = FORMULAS.get(dump["family"])
    if formula is None:
        raise ValueError(f"no formula for the family {dump['family']!r}; add one to FORMULAS")
    bounds = dump["tolerance"]
    inputs = {name: load(folder, name) for name in inspect.signature(formula).parameters}

    all_pass = True
    for name, expected in formula(**inputs).items():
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

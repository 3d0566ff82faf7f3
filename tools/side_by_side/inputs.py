"""Inputs for the families of studies/models.cu, much like their own ordinary ones."""

from collections.abc import Callable

import formulas
import torch
from torch import Tensor, randn

Inputs = dict[str, Tensor]


def linear(m: int, k: int, n: int) -> Inputs:
    return {"a": randn(m, k), "b": randn(n, k)}


def grouped_linear(groups: int, rows: int, k: int, n: int, skew: int) -> Inputs:
    starts = [
        g * rows // groups if skew == 1 else int(rows * ((g - (g % 3 == 2)) / groups) ** skew)
        for g in range(groups)
    ]
    offsets = torch.tensor([*starts, rows], dtype=torch.int32)
    return {"a": randn(rows, k), "b": randn(groups, n, k), "offsets": offsets}


def attention(
    batch: int, heads: int, kv_heads: int, length: int, head_size: int, causal: bool | None = None
) -> Inputs:
    """A shape without `causal` is that of decoding."""
    q = randn(batch, heads, 1 if causal is None else length, head_size)
    return {"q": q} | {name: randn(batch, kv_heads, length, head_size) for name in "kv"}


def softmax(rows: int, cols: int) -> Inputs:
    return {"x": 4 * randn(rows, cols)}


def rms_norm(rows: int, cols: int) -> Inputs:
    return {"x": 0.01 * randn(rows, cols), "weight": randn(cols)}


def swiglu(rows: int, cols: int) -> Inputs:
    return {name: randn(rows, cols) for name in "ab"}


def rope(batch: int, q_heads: int, k_heads: int, length: int, head_size: int) -> Inputs:
    # As in models, and as Liger assumes, both halves of a head turn by the same angles.
    angles = randn(batch, length, head_size // 2).repeat(1, 1, 2)
    return {
        "q": randn(batch, q_heads, length, head_size),
        "k": randn(batch, k_heads, length, head_size),
        "cos": angles.cos(),
        "sin": angles.sin(),
    }


def gdn_fwd_h(
    batch: int, heads: int, key_heads: int, steps: int, head_size: int, state_size: int, chunk: int
) -> Inputs:
    k = torch.nn.functional.normalize(randn(batch, steps, key_heads, head_size), dim=-1)
    w = k.repeat_interleave(heads // key_heads, dim=2) / 4
    decays = (-0.01 * torch.rand(batch, steps, heads)).split(chunk, dim=1)
    return {
        "k": k,
        "w": w + torch.randn_like(w) / 64,
        "u": randn(batch, steps, heads, state_size),
        "g": torch.cat([one.cumsum(dim=1) for one in decays], dim=1),
    }


def mamba2_chunk_scan(
    batch: int, heads: int, steps: int, state_size: int, chunk: int, groups: int, head_size: int
) -> Inputs:
    chunks = -(-steps // chunk)
    return {
        "cb": randn(batch, chunks, groups, chunk, chunk),
        "x": randn(batch, steps, heads, head_size),
        "dt": 0.5 * torch.rand(batch, heads, chunks, chunk),
        "dA": (-0.02 * torch.rand(batch, heads, chunks, chunk)).cumsum(dim=-1),
        "C": randn(batch, steps, groups, state_size),
        "prev": 2.5 / state_size**0.5 * randn(batch, chunks, heads, head_size, state_size),
        "D": 1 + torch.rand(heads),
    }


MAKERS: dict[object, Callable[..., Inputs]] = {
    formulas.linear: linear,
    formulas.grouped_linear: grouped_linear,
    formulas.attention: attention,
    formulas.softmax: softmax,
    formulas.rms_norm: rms_norm,
    formulas.swiglu: swiglu,
    formulas.rope: rope,
    formulas.gdn_fwd_h: gdn_fwd_h,
    formulas.mamba2_chunk_scan: mamba2_chunk_scan,
}
TYPES = {"bf16": torch.bfloat16, "fp32": torch.float32, "e4m3": torch.float8_e4m3fn}
UNROUNDED = {"offsets", "g", "dt", "dA"}


def draw(family: str, types: str, shape: dict[str, int]) -> Inputs:
    torch.manual_seed(0)
    drawn = MAKERS[formulas.FORMULAS[family]](**shape)
    return {name: one if name in UNROUNDED else one.to(TYPES[types]) for name, one in drawn.items()}

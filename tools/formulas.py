"""The shipped families as PyTorch formulas, for tensors in float64.

They share nothing with the families' own references, so they catch a mistake that a kernel and its
reference have in common.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from itertools import pairwise

import torch
from torch import Tensor

# A formula's parameters are named after a family's inputs, or if they have defaults, after fields
# of its shape. Its results are named after the outputs.
Outputs = dict[str, Tensor]


def matmul(a: Tensor, b: Tensor) -> Outputs:
    return {"c": a @ b}


def linear(a: Tensor, b: Tensor) -> Outputs:
    return matmul(a, b.T)


def attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Outputs:
    def head(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        scores = queries @ keys.T / math.sqrt(q.shape[-1])
        if causal:
            scores.masked_fill_(torch.ones_like(scores, dtype=torch.bool).triu(1), -math.inf)
        return torch.softmax(scores, dim=-1) @ values

    # One head at a time, because the scores of all heads may not fit in memory.
    sharers = q.shape[1] // k.shape[1]
    k, v = k.flatten(0, 1), v.flatten(0, 1)
    heads = [
        head(one, k[at // sharers], v[at // sharers]) for at, one in enumerate(q.flatten(0, 1))
    ]
    return {"out": torch.stack(heads).reshape(q.shape)}


def fp8_attention(q: Tensor, k: Tensor, v: Tensor) -> Outputs:
    return attention(q, k, v.mT)


def grouped_gemm(a: Tensor, offsets: Tensor, b: Tensor) -> Outputs:
    groups = zip(pairwise(offsets.long().tolist()), b, strict=True)
    return {"c": torch.cat([a[first:last] @ matrix for (first, last), matrix in groups])}


def grouped_linear(a: Tensor, offsets: Tensor, b: Tensor) -> Outputs:
    return grouped_gemm(a, offsets, b.mT)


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


def gdn_fwd_h(k: Tensor, w: Tensor, u: Tensor, g: Tensor, chunk: int = 128) -> Outputs:
    batch, _, heads, head_size = w.shape
    k = k.repeat_interleave(heads // k.shape[2], dim=2)
    h = k.new_zeros(batch, heads, head_size, u.shape[-1])
    states = []
    by_head = (t.transpose(1, 2).split(chunk, dim=2) for t in (k, w, u, g[..., None]))
    for k_chunk, w_chunk, u_chunk, g_chunk in zip(*by_head, strict=True):
        states.append(h)
        g_last = g_chunk[:, :, -1:]
        v = (u_chunk - w_chunk @ h) * torch.exp(g_last - g_chunk)
        h = h * torch.exp(g_last) + k_chunk.mT @ v
    return {"h": torch.stack(states, dim=1)}


def mamba2_chunk_scan(
    cb: Tensor, x: Tensor, dt: Tensor, dA: Tensor, C: Tensor, prev: Tensor, D: Tensor
) -> Outputs:
    cb, C = (
        t.repeat_interleave(x.shape[2] // t.shape[2], dim=2) if t.shape[2] > 1 else t
        for t in (cb, C)
    )
    chunks = []
    by_head = (t.transpose(1, 2).split(dt.shape[-1], dim=2) for t in (x, C))
    for at, (x_chunk, c_chunk) in enumerate(zip(*by_head, strict=True)):
        steps = x_chunk.shape[2]  # The last chunk may be short.
        decay = dA[:, :, at, :steps, None]
        mix = (
            cb[:, at, :, :steps, :steps] * torch.exp(decay - decay.mT) * dt[:, :, at, None, :steps]
        )
        carried = torch.exp(decay) * (c_chunk @ prev[:, at].mT)
        chunks.append(mix.tril() @ x_chunk + carried + D[:, None, None] * x_chunk)
    return {"out": torch.cat(chunks, dim=2).transpose(1, 2)}


SERVED: dict[Callable[..., Outputs], str] = {
    matmul: "matmul matmul_wide matmul_split_k",
    linear: "matmul_nk_bf16 matmul_split_k_nk_bf16",
    attention: "attention attention_bf16 attention_decode_bf16 fp8_attention_gqa",
    fp8_attention: "fp8_attention",
    grouped_gemm: "grouped_gemm",
    grouped_linear: "grouped_gemm_nk_bf16",
    swiglu: "swiglu swiglu_bf16",
    softmax: "softmax softmax_wide softmax_bf16 softmax_f32",
    rms_norm: "rms_norm rms_norm_bf16",
    rope: "rope rope_bf16",
    gdn_fwd_h: "gdn_fwd_h gdn_fwd_h_large",
    mamba2_chunk_scan: "mamba2_chunk_scan mamba2_chunk_scan_bf16 mamba2_chunk_scan_large_bf16",
}
FORMULAS = {family: one for one, families in SERVED.items() for family in families.split()}


def evaluate(family: str, shape: Mapping[str, int], tensor: Callable[[str], Tensor]) -> Outputs:
    """The true outputs, from the inputs that `tensor` gives by name."""
    if family not in FORMULAS:
        raise ValueError(f"no formula for the family {family!r}; add one to formulas.py")
    formula = FORMULAS[family]
    return formula(
        **{
            name: tensor(name).double()
            if one.default is one.empty
            else shape.get(name, one.default)
            for name, one in inspect.signature(formula).parameters.items()
        }
    )


def errors(got: Tensor, expected: Tensor) -> tuple[float, float]:
    """The relative L2 error, and the worst |error| / (|expected| + scale).

    The scale is the rms of all expected values, or the median size of 32 neighbours if that is more.
    """
    sizes = expected.abs().flatten()
    error = (got.double() - expected).abs().flatten()
    if not error.any():  # Exact, even where all that is expected is zero.
        return 0.0, 0.0
    neighbours = torch.nn.functional.pad(sizes, (0, -len(sizes) % 32)).view(-1, 32)
    scale = neighbours.median(dim=1).values.clamp(min=float(sizes.square().mean().sqrt()))
    worst = (error / (sizes + scale.repeat_interleave(32)[: len(sizes)])).max()
    return float(error.norm() / sizes.norm()), float(worst)

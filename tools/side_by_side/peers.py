"""The libraries' ways to do each family's job, in the same type.

A peer takes a family's inputs and shape, and gives calls. What it does before them is not timed, so
each gets its tensors in the layout that it prefers.
"""

import math
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import formulas
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from . import cublas_lt
from .inputs import Inputs

# A call gives the family's output, or a tuple that starts with its outputs.
Calls = list[Callable[[], Any]]
Shape = dict[str, int]
Peer = Callable[[Inputs, Shape], Calls]


def borrowed(module: str, name: str, *rest: object, **named: object) -> Peer:
    """A function that takes the inputs in the family's order."""
    return lambda given, _: [
        partial(getattr(import_module(module), name), *given.values(), *rest, **named)
    ]


def compiled(formula: Callable[..., formulas.Outputs]) -> Peer:
    def peer(given: Inputs, _: Shape) -> Calls:
        torch.compiler.reset()  # After eight shapes, it would stop compiling.
        tuned = {"coordinate_descent_tuning": True}
        function = torch.compile(formula, dynamic=False, fullgraph=True, options=tuned)
        return [lambda: tuple(function(**given).values())]

    return peer


def grouped_mm(given: Inputs, _: Shape) -> Calls:
    return [partial(torch._grouped_mm, given["a"], given["b"].mT, given["offsets"][1:].clone())]


def batched(given: Inputs, shape: Shape) -> Calls:
    if given["offsets"].diff().unique().numel() > 1:
        raise ValueError("it needs groups of one size")
    a = given["a"].unflatten(0, (shape["groups"], -1))
    return [lambda: torch.bmm(a, given["b"].mT).flatten(0, 1)]


def attending(ways: Callable[[Tensor, Tensor, Tensor, bool], Calls]) -> Peer:
    """In decoding, it also tries the heads that share keys as the queries of one head."""

    def peer(given: Inputs, shape: Shape) -> Calls:
        q, k, v = given.values()
        calls = ways(q, k, v, bool(shape.get("causal")))
        if q.shape[2] == 1:
            calls += ways(q.view(*k.shape[:2], -1, q.shape[3]), k, v, False)
        return calls

    return peer


def sdpa(backend: SDPBackend, q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Calls:
    def attend() -> Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(
                q, k, v, is_causal=causal, enable_gqa=True
            )

    return [attend]


def cudnn_engines(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Calls:
    from .cudnn_engines import engines

    return engines(q, k, v, causal)


def flash_attention_4(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Calls:
    attend = import_module("flash_attn.cute").flash_attn_func
    by_position = [one.transpose(1, 2) for one in (q, k, v)]
    return [lambda: attend(*by_position, causal=causal)[0].transpose(1, 2)]


def liger_swiglu(given: Inputs, _: Shape) -> Calls:
    gate = import_module("liger_kernel.ops.swiglu").swiglu_forward
    return [lambda: gate(given["a"], given["b"])[2]]


def liger_rope(given: Inputs, _: Shape) -> Calls:
    """It turns copies in place, so only its first call gives the family's result."""
    turn = import_module("liger_kernel.ops.rope").rope_forward
    copies = (
        given[name].transpose(1, 2).clone(memory_format=torch.contiguous_format) for name in "qk"
    )
    return [partial(turn, *(one.transpose(1, 2) for one in copies), given["cos"], given["sin"])]


def fla(given: Inputs, shape: Shape) -> Calls:
    scan = import_module("fla.ops.common.chunk_delta_h").chunk_gated_delta_rule_fwd_h
    in_base_2 = given | {"g": given["g"] / math.log(2)}
    return [partial(scan, **in_base_2, chunk_size=shape["chunk"], save_new_value=False)]


PEERS: dict[object, dict[str, Peer]] = {
    formulas.linear: {
        "cuBLASLt": lambda given, _: cublas_lt.ranked(**given),
        "torch linear": borrowed("torch.nn.functional", "linear"),
    },
    formulas.grouped_linear: {"torch._grouped_mm": grouped_mm, "cuBLAS batched": batched},
    formulas.attention: {
        "cuDNN": attending(cudnn_engines),
        "cuDNN through PyTorch": attending(partial(sdpa, SDPBackend.CUDNN_ATTENTION)),
        "PyTorch FlashAttention": attending(partial(sdpa, SDPBackend.FLASH_ATTENTION)),
        "FlashAttention-4": attending(flash_attention_4),
    },
    formulas.softmax: {
        "torch.compile": compiled(formulas.softmax),
        "torch softmax": borrowed("torch", "softmax", -1),
        "Liger": borrowed("liger_kernel.ops.softmax", "_softmax_forward"),
        "QuACK": borrowed("quack.softmax", "softmax_fwd"),
    },
    formulas.rms_norm: {
        "torch.compile": compiled(formulas.rms_norm),
        "Liger": borrowed(
            "liger_kernel.ops.rms_norm", "rms_norm_forward", 1e-5, 0.0, "gemma", None
        ),
        "QuACK": borrowed("quack.rmsnorm", "rmsnorm_fwd", eps=1e-5),
    },
    formulas.swiglu: {"torch.compile": compiled(formulas.swiglu), "Liger": liger_swiglu},
    formulas.rope: {"torch.compile": compiled(formulas.rope), "Liger": liger_rope},
    formulas.gdn_fwd_h: {"fla": fla},
    formulas.mamba2_chunk_scan: {
        "mamba-ssm": borrowed("mamba_ssm.ops.triton.ssd_chunk_scan", "_chunk_scan_fwd")
    },
}

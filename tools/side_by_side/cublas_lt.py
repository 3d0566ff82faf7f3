"""The kernels that cuBLASLt's heuristic ranks first for a linear layer in bf16."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import cache, partial

import torch
from torch import Tensor

# From cublasLt.h, cublas_api.h and library_types.h.
R_32F, R_16BF, COMPUTE_32F = 0, 14, 68
DESC_TRANSA, OP_T, PREF_MAX_WORKSPACE_BYTES = 3, 1, 1

WORKSPACE_BYTES = 32 << 20  # As NVIDIA recommends for Hopper.
RANKS = 8


class Heuristic(ctypes.Structure):
    _fields_ = (
        ("algo", c_uint64 * 8),
        ("workspace_bytes", c_size_t),
        ("state", c_int),
        ("waves", c_float),
        ("reserved", c_int * 4),
    )


@cache
def library() -> ctypes.CDLL:
    """The copy that PyTorch has loaded."""
    return ctypes.CDLL(f"libcublasLt.so.{torch.version.cuda.split('.')[0]}")


def call(name: str, *arguments: object) -> None:
    if status := getattr(library(), f"cublasLt{name}")(*arguments):
        raise RuntimeError(f"cublasLt{name} gave status {status}")


def create(kind: str, *arguments: object) -> c_void_p:
    made = c_void_p()
    call(f"{kind}Create", byref(made), *arguments)
    return made


def ranked(a: Tensor, b: Tensor) -> list[Callable[[], Tensor]]:
    """cuBLAS is column-major, so it computes C^T = B * A^T."""
    (m, k), n = a.shape, b.shape[0]
    c = a.new_empty(m, n)
    workspace = a.new_empty(WORKSPACE_BYTES, dtype=torch.uint8)
    handle = create("")
    product = create("MatmulDesc", COMPUTE_32F, R_32F)
    call("MatmulDescSetAttribute", product, DESC_TRANSA, byref(c_int(OP_T)), c_size_t(4))
    of_b, of_a, of_c = (
        create("MatrixLayout", R_16BF, c_uint64(rows), c_uint64(cols), c_int64(rows))
        for rows, cols in ((k, n), (k, m), (n, m))
    )
    limits = create("MatmulPreference")
    room = c_uint64(WORKSPACE_BYTES)
    call("MatmulPreferenceSetAttribute", limits, PREF_MAX_WORKSPACE_BYTES, byref(room), c_size_t(8))
    found, count = (Heuristic * RANKS)(), c_int()
    question = (handle, product, of_b, of_a, of_c, of_c, limits)
    call("MatmulAlgoGetHeuristic", *question, RANKS, found, byref(count))

    def multiply(choice: Heuristic) -> Tensor:
        at_a, at_b, at_c, scratch = (c_void_p(one.data_ptr()) for one in (a, b, c, workspace))
        terms = (byref(c_float(1)), at_b, of_b, at_a, of_a, byref(c_float(0)), at_c, of_c)
        stream = c_void_p(torch.cuda.current_stream().cuda_stream)
        call("Matmul", handle, product, *terms, at_c, of_c, choice.algo, scratch, room, stream)
        return c

    return [partial(multiply, choice) for choice in found[: count.value]]

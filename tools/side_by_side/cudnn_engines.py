"""Every engine that cuDNN offers for attention, through the package nvidia-cudnn-frontend."""

from collections.abc import Callable
from functools import partial

import cudnn
import torch
from torch import Tensor


def engines(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> list[Callable[[], Tensor]]:
    is_fp8 = q.dtype == torch.float8_e4m3fn
    wide = cudnn.data_type.FLOAT
    narrow = cudnn.data_type.FP8_E4M3 if is_fp8 else cudnn.data_type.BFLOAT16
    graph = cudnn.pygraph(io_data_type=narrow, intermediate_data_type=wide, compute_data_type=wide)
    operands = {"q": q, "k": k, "v": v}
    out = torch.empty_like(q)
    results = [out]
    if is_fp8:
        lift = 256.0  # Of the weights, or most would be subnormal.
        scales = {f"descale_{name}": 1.0 for name in "qkv"}
        scales |= {"descale_s": 1 / lift, "scale_s": lift, "scale_o": 1.0}
        operands |= {name: torch.full((1, 1, 1, 1), value) for name, value in scales.items()}
        results += [torch.zeros(1, 1, 1, 1) for _ in ("amax_s", "amax_o")]
    nodes = {name: graph.tensor_like(one) for name, one in operands.items()}
    attended, _, *maxima = (graph.sdpa_fp8 if is_fp8 else graph.sdpa)(
        **nodes, attn_scale=q.shape[-1] ** -0.5, use_causal_mask=causal, generate_stats=False
    )
    data = {nodes[name]: one for name, one in operands.items()}
    for node, one in zip([attended, *maxima], results, strict=True):
        node.set_output(True).set_dim(list(one.shape)).set_stride(list(one.stride()))
        node.set_data_type(narrow if one is out else wide)
        data[node] = one
    graph.validate()
    graph.build_operation_graph()
    graph.create_execution_plans([cudnn.heur_mode.A, cudnn.heur_mode.B, cudnn.heur_mode.FALLBACK])
    graph.check_support()
    workspaces: dict[int, Tensor] = {}

    def attend(index: int) -> Tensor:
        if index not in workspaces:  # Here, so that an engine that declines fails alone.
            graph.build_plan_at_index(index)
            size = graph.get_workspace_size_plan_at_index(index)
            workspaces[index] = torch.empty(max(size, 1), dtype=torch.uint8)
        graph.execute_plan_at_index(data, workspaces[index], index)
        return out

    return [partial(attend, index) for index in range(graph.get_execution_plan_count())]

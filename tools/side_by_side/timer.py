"""Times GPU work as tourney does: CUPTI's span from a call's first activity to its last, cold."""

import statistics
import time
from collections.abc import Callable, Mapping

import torch
from torch.profiler import ProfilerActivity, profile

Call = Callable[[], object]

# Spins mark where a call starts and ends. The first lasts until the host has queued the whole
# call, so that nobody is charged for Python.
HEAD_START_CYCLES = 2_000_000


def spans(activities: list[tuple[float, float, str]]) -> list[float]:
    """The span of what lies between each pair of spins, from (start, end, name)."""
    activities = sorted(activities)
    spins = [at for at, (_, _, name) in enumerate(activities) if "spin_kernel" in name]
    calls = [activities[a + 1 : b] for a, b in zip(spins[::2], spins[1::2], strict=True)]
    return [max(end for _, end, _ in call) - call[0][0] for call in calls]


def median_us(calls: Mapping[str, Call], rounds: int, rest_seconds: float) -> dict[str, float]:
    """Interleaves the calls, and starts each round from another. A rest keeps off the power limit."""
    names = list(calls)
    order = [names[(turn + at) % len(names)] for turn in range(rounds) for at in range(len(names))]
    flushed = torch.zeros(5 * torch.cuda.get_device_properties().L2_cache_size // 8, device="cuda")
    torch.cuda.synchronize()
    with profile(activities=[ProfilerActivity.CUDA]) as trace:
        for name in order:
            time.sleep(rest_seconds)
            flushed.sum()
            torch.cuda._sleep(HEAD_START_CYCLES)
            calls[name]()
            torch.cuda._sleep(1)
            torch.cuda.synchronize()
    on_gpu = [one for one in trace.events() if one.device_type == torch.autograd.DeviceType.CUDA]
    times = spans([(one.time_range.start, one.time_range.end, one.name) for one in on_gpu])
    samples = list(zip(order, times, strict=True))
    return {name: statistics.median(us for of, us in samples if of == name) for name in names}

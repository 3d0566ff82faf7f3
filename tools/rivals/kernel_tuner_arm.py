#!/usr/bin/env python3
"""Enters a strategy of Kernel Tuner in a study: kernel_tuner_arm.py STRATEGY [OPTION=VALUE...]"""

import math
import random
import sys
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy
from kernel_tuner import util
from kernel_tuner.interface import Options, strategy_map
from kernel_tuner.searchspace import Searchspace
from tourney_link import Run, parse_options

# These build a space of their own from a kernel's restrictions, or need several objectives.
UNSUITED = {"pyatf_strategies", "nsga2", "nsga3"}
# The share of max_fevals at which a strategy stops by itself. It is given so much more.
STOPS_AT = {"simulated_annealing": 0.75}


class Runner:
    """Stands in for Kernel Tuner's runner. As there, a repeated config costs nothing."""

    dev = SimpleNamespace(max_threads=sys.maxsize)

    def __init__(self, run: Run) -> None:
        self._run = run
        # Strategies put configs in arrays of numbers, so other values go by their position.
        self.tune_params = {
            name: values if run.is_numeric(name) else list(range(len(values)))
            for name, values in run.knobs.items()
        }
        self._levels = {
            tuple(values[at] for values, at in zip(self.tune_params.values(), levels)): levels
            for levels in run.all_configs()
        }

    def searchspace(self) -> Searchspace:
        cache = {at: dict(zip(self.tune_params, config)) for at, config in enumerate(self._levels)}
        return Searchspace(
            None, None, None, from_cache={"tune_params": self.tune_params, "cache": cache}
        )

    def add_strategy_time(self, seconds: float) -> None:
        pass

    def run(self, batch: Iterable[Sequence[Any]], options: Options) -> list[dict[str, Any]]:
        configs = [tuple(config) for config in batch]
        for config in configs:
            if config in self._levels and not self._run.tried(self._levels[config]):
                options.budget.add_evaluations(1)
                self._run.propose(self._levels[config])
        self._run.wait_for_all()
        return [dict(zip(self.tune_params, config)) | self._outcome(config) for config in configs]

    def _outcome(self, config: tuple[Any, ...]) -> dict[str, Any]:
        if config not in self._levels:
            return {"__error__": util.InvalidConfig()}
        us = self._run.times[self._levels[config]]
        return {"time": us / 1000} if us < math.inf else {"__error__": util.RuntimeFailedConfig()}


def search(run: Run, strategy: str, given: dict[str, Any]) -> None:
    if not run.listed:
        sys.exit("Kernel Tuner needs a list of all configs, and this space is too large for one")
    random.seed(run.seed)
    numpy.random.seed(run.seed)
    runner = Runner(run)
    most = math.ceil(run.attempts / STOPS_AT.get(strategy, 1))
    limit = {} if strategy == "brute_force" else {"max_fevals": most}
    # A strategy that stops early starts again, for as long as that finds anything new.
    known = -1
    while len(run.times) > known:
        known = len(run.times)
        options = Options(
            tune_params=runner.tune_params,
            strategy_options=Options(limit | given),
            max_fevals=most,
            budget=util.TuningBudget(None, most),
            objective=["time"],
            objective_higher_is_better=[False],
            verbose=False,
        )
        strategy_map[strategy].tune(runner.searchspace(), runner, options)


def main() -> None:
    strategies = [name for name in strategy_map if name not in UNSUITED]
    if len(sys.argv) < 2 or sys.argv[1] not in strategies:
        sys.exit(f"{__doc__}\nThe strategies are {', '.join(strategies)}.")
    options = parse_options(sys.argv[2:])
    search(Run(), sys.argv[1], options)


if __name__ == "__main__":
    main()

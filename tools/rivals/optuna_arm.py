#!/usr/bin/env python3
"""Enters a sampler of Optuna in a study: optuna_arm.py SAMPLER [OPTION=VALUE...]"""

import math
import sys

import optuna
from tourney_link import Levels, Run, parse_options

# A sampler that has converged may repeat itself for ever. It then gets one random config.
MOST_PROPOSALS_IN_VAIN = 100
# A kernel's time jumps from one size to the next, so TPE does better with categories, as long as
# there are few enough to try.
MOST_CATEGORIES = 32


def search(run: Run, sampler: optuna.samplers.BaseSampler, categories: int) -> None:
    # Numbers by their position, so that powers of two lie evenly and no value falls between.
    distributions = {
        name: optuna.distributions.IntDistribution(0, len(values) - 1)
        if run.is_numeric(name) and len(values) > categories
        else optuna.distributions.CategoricalDistribution(range(len(values)))
        for name, values in run.knobs.items()
    }
    study = optuna.create_study(sampler=sampler)
    waiting: list[tuple[optuna.Trial, Levels]] = []
    in_vain = 0
    while True:
        if in_vain == MOST_PROPOSALS_IN_VAIN:
            study.enqueue_trial(dict(zip(run.knobs, run.draw_untried())))
        trial = study.ask(distributions)
        levels = tuple(trial.params[name] for name in run.knobs)
        in_vain += 1
        if not run.tried(levels) and run.valid(levels):
            in_vain = 0
            run.propose(levels)
        waiting.append((trial, levels))
        for asked, config in waiting:
            if config not in run.pending:
                study.tell(asked, run.times.get(config, math.inf))
        waiting = [entry for entry in waiting if entry[1] in run.pending]


def main() -> None:
    samplers = [name for name in optuna.samplers.__all__ if name.endswith("Sampler")]
    if len(sys.argv) < 2 or sys.argv[1] not in samplers:
        sys.exit(f"{__doc__}\nThe samplers are {', '.join(samplers)}.")
    options = parse_options(sys.argv[2:])
    categories = options.pop("categories", MOST_CATEGORIES)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    run = Run()
    search(run, getattr(optuna.samplers, sys.argv[1])(seed=run.seed, **options), categories)


if __name__ == "__main__":
    main()

"""Tunes through a study's command line. Run as a program, it is an arm that tries given configs."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

# By workload, a list of configs. None stands for the default.
Configs = dict[str, list[Any]]


def run(*words: object, text: str = "") -> str:
    line = [str(word) for word in words]
    return subprocess.run(line, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def tuned(
    study: str, workloads: list[str], store: Path, *flags: object, objective: str = "time"
) -> list[Any]:
    run(study, "tune", *workloads, "--store", store, "--objective", objective, *flags)
    paths = (next(store.glob(f"*/{objective}/{one}.json")) for one in workloads)
    return [json.loads(path.read_text()) for path in paths]


def arm_that_tries(configs: Configs, path: Path) -> str:
    path.write_text(json.dumps(configs))
    return "exec:" + shlex.join([sys.executable, __file__, str(path)])


def timed_together(study: str, configs: Configs, work: Path) -> dict[str, list[float]]:
    """In microseconds, as the winners of a campaign whose arms try one config each."""
    arms = []
    for at, column in enumerate(zip(*configs.values())):
        own = {workload: [config] for workload, config in zip(configs, column)}
        arms.append(f"arm{at}={arm_that_tries(own, work / f'arm{at}.json')}")
    flags = ["--workloads", ",".join(configs), "--arms", ",".join(arms), "--repetitions", 1]
    run(study, "run", *flags, "--out", work / "campaign")
    with (work / "campaign/analysis/per_run.csv").open(newline="") as file:
        ms = {
            (row["workload"], row["arm"]): row["selected_latency_ms"]
            for row in csv.DictReader(file)
        }
    return {one: [1000 * float(ms[one, f"arm{at}"]) for at in range(len(arms))] for one in configs}


def propose(configs: Configs) -> None:
    greeting = json.loads(input())
    for config in configs[greeting["workload"]["id"]]:
        print(json.dumps({"evaluate": config or greeting["default"]}), flush=True)
        input()


if __name__ == "__main__":
    propose(json.loads(Path(sys.argv[1]).read_text()))

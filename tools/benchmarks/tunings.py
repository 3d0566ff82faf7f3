"""Tunes through a study's command line. Run as a program, it is an arm that tries given configs."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any


def run(*words: object, text: str = "") -> str:
    line = [str(word) for word in words]
    return subprocess.run(line, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def tuned(study: str, workload: str, store: Path, *flags: object, objective: str = "time") -> Any:
    run(study, "tune", workload, "--store", store, "--objective", objective, *flags)
    return json.loads(next(store.glob(f"*/{objective}/{workload}.json")).read_text())


def timed_together(
    study: str, workload: str, configs: list[Any], store: Path, objective: str = "time"
) -> list[float]:
    """In the finals of a tuning that tries only these. The default's time comes last."""
    store.mkdir()
    path = store / "configs"
    path.write_text(json.dumps(configs))
    arm = "exec:" + shlex.join([sys.executable, __file__, str(path)])
    tuning = tuned(study, workload, store, "--arm", arm, objective=objective)
    times = [
        next(line["us"] for line in tuning["finals"] if line["config"] == config)
        for config in json.loads(path.read_text())
    ]
    return [*times, tuning["default_value"]]


def propose(path: Path) -> None:
    """Tries the configs in a file, and writes them back as tourney spells them."""
    input()
    spelled = []
    for config in json.loads(path.read_text()):
        print(json.dumps({"evaluate": config}), flush=True)
        spelled.append(json.loads(input())["config"])
        path.write_text(json.dumps(spelled))


if __name__ == "__main__":
    propose(Path(sys.argv[1]))

"""Replays Optuna and Kernel Tuner through their adapters."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

RIVALS = Path(__file__).resolve().parents[2] / "tools/rivals"
ATTEMPTS = 40
KNOBS: dict[str, list[Any]] = {
    "x": [2**power for power in range(12)],
    "y": list(range(12)),
    "order": ["rows", "columns"],
    "fused": [False, True],
}


def bowl() -> dict[str, Any]:
    """A Kernel Tuner cache, with holes and failures."""
    cache = {}
    for values in itertools.product(*KNOBS.values()):
        x, y, order, fused = values
        if (x.bit_length() + y) % 5 == 0:
            continue
        time = 1 + (x.bit_length() - 9) ** 2 + (y - 3) ** 2 + (order == "rows") + fused
        result = {"time": "RuntimeFailedConfig" if y > 9 else time, "compile_time": 1000 + 99 * y}
        cache[",".join(map(str, values))] = dict(zip(KNOBS, values)) | result
    return {
        "device_name": "GPU",
        "kernel_name": "bowl",
        "tune_params_keys": list(KNOBS),
        "tune_params": KNOBS,
        "objective": "time",
        "cache": cache,
    }


def optuna(words: str) -> str:
    return f"exec:{sys.executable} {RIVALS}/optuna_arm.py {words}"


def kernel_tuner(words: str) -> str:
    return f"exec:{sys.executable} {RIVALS}/kernel_tuner_arm.py {words}"


class Adapters(unittest.TestCase):
    def replay(self, arms: dict[str, str], *flags: str) -> dict[str, list[dict[str, Any]]]:
        """Each arm's run records."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "bowl.json").write_text(json.dumps(bowl()))
            named = ",".join(f"{label}={arm}" for label, arm in arms.items())
            command = [os.environ["TOURNEY"], "replay", f"{name}/bowl.json", "--arms", named]
            command += ["--attempts", str(ATTEMPTS), "--out", f"{name}/out", *flags]
            self.errors = subprocess.run(
                command, capture_output=True, text=True, check=False
            ).stderr
            runs = folder / "out/runs"
            return {
                label: [json.loads(p.read_text()) for p in sorted(runs.glob(f"*/*-{label}.json"))]
                for label in arms
            }

    def assert_spends_budget_well(self, record: dict[str, Any]) -> None:
        self.assertEqual(record["status"], "completed", self.errors)
        self.assertEqual(len(record["attempts"]), ATTEMPTS)
        self.assertFalse({"invalid", "duplicate"} & {a["outcome"] for a in record["attempts"]})

    def test_they_learn_and_follow_the_seed(self) -> None:
        arms = {
            "tpe": optuna("TPESampler categories=0"),
            "annealing": kernel_tuner("simulated_annealing"),
        }
        twice = self.replay(arms, "--repetitions", "2")
        once = self.replay(arms, "--repetitions", "1")
        for label, (first, second) in twice.items():
            with self.subTest(label):
                self.assert_spends_budget_well(first)
                self.assertEqual(first["attempts"], once[label][0]["attempts"])
                self.assertNotEqual(first["attempts"], second["attempts"])
                # The space's median is over 20 ms.
                late = [a.get("us") or 1e9 for run in (first, second) for a in run["attempts"][20:]]
                self.assertLess(sorted(late)[len(late) // 2], 12_000)

    def test_several_in_flight(self) -> None:
        arms = {
            "tpe": optuna("TPESampler"),
            "genetic": kernel_tuner("genetic_algorithm popsize=8"),
        }
        for (record,) in self.replay(arms, "--repetitions", "1", "--in-flight", "8").values():
            self.assert_spends_budget_well(record)
            self.assertLess(record["readiness_seconds"], ATTEMPTS)

    def test_a_mistake_fails_one_arm_alone(self) -> None:
        arms = {
            "sampler": optuna("Missing"),
            "option": kernel_tuner("pso colour=red"),
            "good": kernel_tuner("adaptive_tabu_greywolf"),
        }
        records = self.replay(arms, "--repetitions", "1")
        self.assert_spends_budget_well(records["good"][0])
        for label in ("sampler", "option"):
            self.assertEqual(records[label][0]["message"], "its command exited with status 1")
        self.assertIn("The samplers are", self.errors)
        self.assertIn("Unrecognized option colour", self.errors)


if __name__ == "__main__":
    unittest.main()

"""An arm's side of the protocol of docs/rivals.md, for adapters written in Python."""

import json
import math
import os
import sys
from typing import Any

Levels = tuple[int, ...]
"""A config, as the position of its value in each knob."""


class Run:
    """One run of tourney. The process ends, by SystemExit, once the run does."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # What a library prints must not be taken for a request.
        greeting = self._receive()
        if greeting["protocol"] != 1:
            sys.exit(f"this adapter speaks protocol 1, not {greeting['protocol']}")
        self.seed: int = greeting["seed"]
        self.attempts: int = greeting["attempts"]
        self.listed: bool = greeting["listed"]
        self.knobs: dict[str, list[Any]] = {k["name"]: k["values"] for k in greeting["knobs"]}
        self.times: dict[Levels, float] = {}
        """In microseconds, and infinite for a config that failed."""
        self.pending: set[Levels] = set()

    def is_numeric(self, knob: str) -> bool:
        return all(type(value) in (int, float) for value in self.knobs[knob])

    def tried(self, levels: Levels) -> bool:
        return levels in self.times or levels in self.pending

    def valid(self, levels: Levels) -> bool:
        return bool(self._ask(valid=self._config(levels))["valid"])

    def all_configs(self) -> list[Levels]:
        return [tuple(row) for row in self._ask(list=True)["levels"]]

    def draw_untried(self) -> Levels:
        while True:
            for row in self._ask(draw=16)["levels"]:
                if not self.tried(tuple(row)):
                    return tuple(row)

    def propose(self, levels: Levels) -> None:
        """Spends an attempt, unless the config was tried. Its time may come only later."""
        if not self.tried(levels):
            self.pending.add(levels)
            self._take(self._ask(propose=self._config(levels)))

    def wait_for_all(self) -> None:
        while self.pending:
            self._take(self._ask(wait=True))

    def _config(self, levels: Levels) -> dict[str, Any]:
        return {name: values[at] for (name, values), at in zip(self.knobs.items(), levels)}

    def _take(self, reply: dict[str, Any]) -> None:
        if reply["remaining"] == 0:
            sys.exit(0)
        for result in reply["results"]:
            config = result["config"]
            levels = tuple(values.index(config[name]) for name, values in self.knobs.items())
            self.pending.remove(levels)
            self.times[levels] = math.inf if result["us"] is None else result["us"]

    def _ask(self, **request: Any) -> dict[str, Any]:
        print(json.dumps(request), file=self._requests, flush=True)
        return self._receive()

    @staticmethod
    def _receive() -> dict[str, Any]:
        line = sys.stdin.readline()
        if not line:
            sys.exit(0)
        message: dict[str, Any] = json.loads(line)
        return message


def parse_options(words: list[str]) -> dict[str, Any]:
    """Reads NAME=VALUE, where a value is JSON or else text."""
    options: dict[str, Any] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            sys.exit(f"an option is NAME=VALUE, not {word}")
        try:
            options[name] = json.loads(text)
        except json.JSONDecodeError:
            options[name] = text
    return options

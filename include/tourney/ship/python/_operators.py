"""Registers what operators.json describes and liboperators.so implements."""

import contextlib
import csv
import ctypes
import fcntl
import json
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

_FOLDER = Path(__file__).parent
_PACKAGE = json.loads((_FOLDER / "operators.json").read_text(encoding="utf-8"))
_library = ctypes.CDLL(str(_FOLDER / "liboperators.so"))
_logging = threading.Lock()


def _ask(name: str, *arguments: object) -> Any:
    function = getattr(_library, name)
    function.restype = ctypes.c_char_p
    answer = function(*arguments).decode(errors="replace")
    if answer.startswith("!"):
        raise RuntimeError(answer[1:])
    return json.loads(answer)


def _schema(operator: dict[str, Any]) -> str:
    parameters = []
    for place, one in enumerate(operator["parameters"]):
        kind = f"Tensor(a{place}!)" if one.get("in_place") else one["kind"]
        parameters.append(
            f"{kind} {one['name']}" + (f"={one['default']}" if "default" in one else "")
        )
    results = ", ".join("Tensor" for _ in operator["outputs"])
    return f"({', '.join(parameters)}) -> ({results})"


def _fake(index: int, operator: dict[str, Any]) -> Callable[..., Any]:
    """The operator's outputs without their values, for torch.compile and torch.export."""
    defaults = [one.get("default") for one in operator["parameters"]]

    def fake(*given: Any) -> Any:
        given += tuple(defaults[len(given) :])
        size = [
            given[one["place"]].size(one["axis"]) if "axis" in one else given[one["place"]]
            for one in operator["dimensions"]
        ]
        shapes = [
            [
                size[axis["dimension"]] if "dimension" in axis else axis.get("constant")
                for axis in one["axes"]
            ]
            for one in operator["outputs"]
        ]
        # Only the family's own code knows other axes. Asking it fixes the sizes that were symbols.
        if any(extent is None for shape in shapes for extent in shape) or not any(
            isinstance(extent, torch.SymInt) for extent in size
        ):
            numbers = (ctypes.c_longlong * len(size))(*map(int, size))
            shapes = _ask("tourney_outputs", index, numbers)
        results = tuple(
            given[0].new_empty(shape, dtype=getattr(torch, one["dtype"]))
            for shape, one in zip(shapes, operator["outputs"], strict=True)
        )
        return results[0] if len(results) == 1 else results or None

    return fake


def _function(operator: dict[str, Any]) -> Callable[..., Any]:
    """The operator, guarded so that it cannot spoil a gradient."""
    name = operator["name"]
    call = getattr(getattr(torch.ops, _PACKAGE["name"]), name).default
    changed = [
        (place, one.name) for place, one in enumerate(call._schema.arguments) if one.alias_info
    ]

    def function(*given: Any, **named: Any) -> Any:
        if torch.is_grad_enabled():
            for one in (*given, *named.values()):
                if isinstance(one, torch.Tensor) and one.requires_grad:
                    raise RuntimeError(f"{name} has no derivative; call it under torch.no_grad()")
        results = call(*given, **named)
        if changed and not torch.compiler.is_compiling():
            torch.autograd.graph.increment_version(
                [given[place] if place < len(given) else named[key] for place, key in changed]
            )
        return results

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{name}{_schema(operator)}\n\n{operator['summary']}"
    return function


def _append_trace(path: Path, operator: dict[str, Any], rows: list[list[int]]) -> None:
    names = [one["name"] for one in operator["dimensions"]]
    header = [*names, "calls" if "count" in map(str.lower, names) else "count"]
    with path.open("a+", newline="", encoding="utf-8", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # Each process of a model may log to one folder.
        file.seek(0)
        before = file.read()
        if before and before.splitlines()[0] != ",".join(header):
            raise FileExistsError(f"{path} is not a trace of {operator['name']}; move it")
        file.write("\n" if before and not before.endswith("\n") else "")
        csv.writer(file, lineterminator="\n").writerows(
            rows if before or not rows else [header, *rows]
        )


@contextlib.contextmanager
def log_shapes(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Counts calls by shape, and adds them to FOLDER/OPERATOR.csv, which `tune --trace` reads."""
    traces = [(Path(folder, one["name"] + ".csv").absolute(), one) for one in _PACKAGE["operators"]]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, operator in traces:
        if path.exists():
            _append_trace(path, operator, [])  # To refuse it before the model has run.
    if not _logging.acquire(blocking=False):
        raise RuntimeError("shapes are already being logged")
    try:
        for index in range(len(traces)):
            _ask("tourney_count", index, 1)
        yield
    finally:
        counted = [_ask("tourney_count", index, 0) for index in range(len(traces))]
        _logging.release()
        for (path, operator), rows in zip(traces, counted, strict=True):
            # A size of 0 launches nothing, so there is nothing to tune.
            least = [one["least"] for one in operator["dimensions"]]
            rows = [row for row in rows if all(map(int.__ge__, row, least))]
            if rows:
                _append_trace(path, operator, rows)


def register() -> dict[str, Callable[..., Any]]:
    for index, operator in enumerate(_PACKAGE["operators"]):
        name = f"{_PACKAGE['name']}::{operator['name']}"
        torch.library.define(
            name,
            _schema(operator),
            tags=[torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides],
        )
        torch.library.register_fake(name, _fake(index, operator))
    _ask("tourney_implement", _PACKAGE["name"].encode())
    return {one["name"]: _function(one) for one in _PACKAGE["operators"]}

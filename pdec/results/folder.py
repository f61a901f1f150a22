"""A run as files: JSON for structure, safetensors for weights, and nothing to execute."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import safetensors.torch

from pdec.errors import InputError
from pdec.layout import Layout
from pdec.layout.codec import decode, encode
from pdec.models.model import Model
from pdec.results.destination import is_run, publish
from pdec.results.documents import FORMAT, Result, to_json
from pdec.results.solution import Solution
from pdec.settings import Settings
from pdec.training.outcome import Progress

_DAMAGE = (
    OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError,
    safetensors.SafetensorError,
)  # fmt: skip


def save(solution: Solution, inputs: Mapping[str, bytes], out: Path) -> Solution:
    """The solution with its `folder` set. If `out` fails, a temporary folder takes the run."""
    files = {**inputs, **_files(solution)}
    try:
        return replace(solution, folder=out, earlier=publish(files, out))
    except InputError as error:
        rescue = Path(tempfile.mkdtemp(prefix="pdec-")) / solution.layout.name
        publish(files, rescue)
        raise InputError(f"{error}; it is saved in {rescue} instead") from error


def _files(solution: Solution) -> dict[str, bytes]:
    structure, tensors = solution.model.state()
    # Copies, because safetensors refuses views of one buffer.
    weights = {name: tensor.detach().contiguous().clone() for name, tensor in tensors.items()}
    return {
        "result.json": to_json(solution.result.document()),
        "settings.json": to_json(asdict(solution.settings)),
        "history.json": to_json([asdict(line) for line in solution.history]),
        "layout.json": json.dumps(encode(solution.layout)).encode(),
        "model.json": json.dumps(structure).encode(),
        "model.safetensors": safetensors.torch.save(weights),
    }


def load(run: Path) -> Solution:
    if not is_run(run):
        raise InputError(f"{run} is not a run folder; {_nearby(run)}")
    try:
        return _load(run)
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"cannot open the run {run}: {cause}") from error


def _nearby(run: Path) -> str:
    for guess in (run.parent, Path("runs") / run.stem):
        if is_run(guess):
            return f"did you mean {guess}?"
    return "`pdec train` saves one in runs/NAME"


def _load(run: Path) -> Solution:
    document = _json(run / "result.json")
    if document["format"] != FORMAT:
        raise ValueError(f"it has format {document['format']}, and this pdec reads {FORMAT}")
    result = Result(**{f.name: document[f.name] for f in fields(Result) if f.name in document})
    layout = decode(_json(run / "layout.json"))
    if not isinstance(layout, Layout):
        raise ValueError("layout.json holds no layout")
    weights = safetensors.torch.load((run / "model.safetensors").read_bytes())
    model = Model.restore(layout, _json(run / "model.json"), weights)
    settings = Settings(**_json(run / "settings.json"))
    history = tuple(Progress(**line) for line in _json(run / "history.json"))
    return Solution(layout, model, result, settings, history, run)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path.name} is damaged ({error})") from error

"""A run as files: JSON for structure, safetensors for weights, and nothing to execute."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import safetensors.torch

from pdec.errors import InputError
from pdec.layout import Layout
from pdec.layout.codec import decode, encode
from pdec.models.model import Model
from pdec.results import journal
from pdec.results.destination import is_run, publish, writing
from pdec.results.documents import FORMAT, Result, to_json
from pdec.results.solution import Solution
from pdec.settings import Settings
from pdec.training.outcome import Progress

_CHANGING = ("result.json", "settings.json", "history.json", "model.json", "model.safetensors")
_DAMAGE = (
    OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError,
    safetensors.SafetensorError,
)  # fmt: skip


@dataclass
class Writer:
    """Saves one training's states in `out`. `begun` says that the folder is already its own."""

    out: Path
    inputs: Mapping[str, bytes]
    begun: bool = False
    earlier: Path | None = None

    def checkpoint(self, solution: Solution, state: Mapping[str, bytes]) -> None:
        self._commit(solution, {**_files(solution), **state})

    def save(self, solution: Solution, state: Mapping[str, bytes]) -> Solution:
        """The solution with its `folder` set. If `out` fails, a temporary folder takes the run."""
        files = {**_files(solution), **state}
        try:
            journalled = self._commit(solution, files)
        except InputError as error:
            raise InputError(f"{error}; {self._rescue(solution, files)}") from error
        if journalled:
            # If this fails, the journal stays and the run is whole.
            with suppress(OSError):
                journal.settle(files, self.out)
        return replace(solution, folder=self.out, earlier=self.earlier)

    def _commit(self, solution: Solution, files: Mapping[str, bytes]) -> bool:
        """Whether the files went into the journal."""
        if self.begun and is_run(self.out):
            with writing(self.out):
                journal.commit(files, self.out)
            return True
        self.earlier = publish(self._whole(solution, files), self.out) or self.earlier
        self.begun = True
        return False

    def _whole(self, solution: Solution, files: Mapping[str, bytes]) -> dict[str, bytes]:
        return {**self.inputs, "layout.json": json.dumps(encode(solution.layout)).encode(), **files}

    def _rescue(self, solution: Solution, files: Mapping[str, bytes]) -> str:
        try:
            rescue = Path(tempfile.mkdtemp(prefix="pdec-")) / solution.layout.name
            publish(self._whole(solution, files), rescue)
        except (OSError, InputError):
            return "the temporary folder failed too. Whatever was saved before is unharmed"
        return f"it is saved in {rescue} instead"


def _files(solution: Solution) -> dict[str, bytes]:
    structure, tensors = solution.model.state()
    # Copies, because safetensors refuses views of one buffer.
    weights = {name: tensor.detach().contiguous().clone() for name, tensor in tensors.items()}
    return {
        "result.json": to_json(solution.result.document()),
        "settings.json": to_json(asdict(solution.settings)),
        "history.json": to_json([asdict(line) for line in solution.history]),
        "model.json": json.dumps(structure).encode(),
        "model.safetensors": safetensors.torch.save(weights),
    }


def load(run: Path) -> Solution:
    if not is_run(run):
        raise InputError(f"{run} is not a run folder; {_nearby(run)}")
    with readable(run, "open"):
        return _load(run)


@contextmanager
def readable(run: Path, verb: str, remedy: str = "") -> Iterator[None]:
    """Turns whatever a damaged file causes into a message."""
    try:
        yield
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        if isinstance(error, safetensors.SafetensorError):
            cause = f"its weights are damaged ({error})"
        ending = remedy and f"; {remedy}"
        raise InputError(f"cannot {verb} the run {run}: {cause}{ending}") from error


def _nearby(run: Path) -> str:
    for guess in (run.parent, Path("runs") / run.stem):
        if is_run(guess):
            return f"did you mean {guess}?"
    return "`pdec train` saves one in runs/NAME"


def _load(run: Path) -> Solution:
    # The format comes first, since another format may have other files.
    _require_format(_json(journal.read(run, ["result.json"]), "result.json"))
    files = journal.read(run, _CHANGING) | {"layout.json": (run / "layout.json").read_bytes()}
    document = _json(files, "result.json")
    result = Result(**{f.name: document[f.name] for f in fields(Result) if f.name in document})
    layout = decode(_json(files, "layout.json"))
    if not isinstance(layout, Layout):
        raise ValueError("layout.json holds no layout")
    weights = safetensors.torch.load(files["model.safetensors"])
    model = Model.restore(layout, _json(files, "model.json"), weights)
    settings = Settings(**_json(files, "settings.json"))
    history = tuple(Progress(**line) for line in _json(files, "history.json"))
    return Solution(layout, model, result, settings, history, run)


def _require_format(document: Mapping[str, Any]) -> None:
    if (found := document["format"]) != FORMAT:
        raise ValueError(f"it has format {found}, and this pdec reads {FORMAT}; use a newer pdec")


def _json(files: Mapping[str, bytes], name: str) -> Any:
    try:
        return json.loads(files[name])
    except ValueError as error:
        raise ValueError(f"{name} is damaged ({error})") from error

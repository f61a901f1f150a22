"""A model as a program that runs without pdec: torch's .pt2, or ONNX."""

from __future__ import annotations

import io
import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import torch

from pdec.errors import InputError
from pdec.models.model import Model
from pdec.results.exports.flat import FlatModel

OPSET = 18
_ONNX_LIBRARIES = ("onnx", "onnxscript")


def write_pt2(model: Model, path: Path) -> None:
    content = io.BytesIO()
    with _quiet():
        names = {"names.json": json.dumps(_names(model))}
        torch.export.save(_traced(model), content, extra_files=names)
    path.write_bytes(content.getvalue())


def write_onnx(model: Model, path: Path) -> None:
    if missing := [name for name in _ONNX_LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f"writing ONNX needs {' and '.join(missing)}; "
            'in the checkout of pdec, run pip install ".[onnx]"'
        )
    with _quiet():
        program = torch.onnx.export(
            _traced(model),
            input_names=["points"],
            output_names=["values"],
            opset_version=OPSET,
            dynamo=True,
            # The optimiser takes a factor near one, or a term near zero, to be exactly that.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    program.model.metadata_props.update({k: json.dumps(v) for k, v in _names(model).items()})
    for node in program.model.graph:
        node.metadata_props.clear()
    path.write_bytes(program.model_proto.SerializeToString())


def _names(model: Model) -> dict[str, list[str]]:
    layout = model.layout
    return {"axes": list(layout.domain.names), "fields": [field.name for field in layout.fields]}


def _traced(model: Model) -> torch.export.ExportedProgram:
    example = torch.zeros(7, len(model.layout.domain.axes), dtype=torch.float64)
    shapes = {"points": {0: torch.export.Dim("n")}}
    program = torch.export.export(FlatModel(model), (example,), dynamic_shapes=shapes, strict=False)
    for node in program.graph.nodes:
        # It would name the folders of the machine that wrote the file.
        node.meta.pop("stack_trace", None)
    return program


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporters warn of their own internals, and of libraries that no model here uses."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)

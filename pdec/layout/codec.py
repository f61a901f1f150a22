"""Records as JSON data and back. Decoding builds only the records of layout and geometry.

A record is an object of its fields, with its type under "@", and a tuple is a list. A field that
is left out takes its default, so that data stored before the field existed still reads.
"""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from pdec.errors import InputError
from pdec.geometry.formula import Formula, is_formula
from pdec.geometry.meshes import Mesh

MOST_DEPTH = 150
_PACKAGES = ("pdec.geometry", "pdec.layout")
_TYPE = "@"


def encode(record: object) -> Any:
    """Data that is strict JSON, and that `decode` turns into an equal record."""
    return _encoded(record, 0)


def decode(data: Any) -> Any:
    """The record that `encode` gave this data for, with every field's type checked."""
    if not isinstance(data, dict | list):
        raise _damaged("it holds no record")
    return _decoded(data, 0)


def _encoded(value: Any, depth: int) -> Any:
    if depth > MOST_DEPTH:
        raise InputError(f"the problem is nested more than {MOST_DEPTH} deep")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {_TYPE: "float", "value": repr(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, tuple):
        return [_encoded(item, depth + 1) for item in value]
    if isinstance(value, Mesh):
        value = value.standalone()
    kind = type(value)
    if _records().get(kind.__name__) is not kind:
        raise TypeError(f"a {kind.__name__} cannot be stored: use tuples and frozen records")
    stored = {name: _encoded(getattr(value, name), depth + 1) for name in _hints(kind.__name__)}
    return {_TYPE: kind.__name__, **stored}


def _decoded(data: Any, depth: int) -> Any:
    if depth > MOST_DEPTH:
        raise _damaged(f"it is nested more than {MOST_DEPTH} deep")
    if isinstance(data, list):
        return tuple(_decoded(item, depth + 1) for item in data)
    if not isinstance(data, dict):
        return data
    name = data.get(_TYPE)
    if name == "float" and data.get("value") in ("inf", "-inf", "nan"):
        return float(data["value"])
    if not isinstance(name, str) or name not in _records():
        raise _damaged(f"there is no kind of record {name!r:.40}")
    return _record(name, {key: _decoded(data[key], depth + 1) for key in data if key != _TYPE})


def _record(name: str, values: dict[str, Any]) -> Any:
    hints = _hints(name)
    for key, value in values.items():
        if key not in hints:
            raise _damaged(f"{name} has no field {key!r:.40}")
        if not _fits(value, hints[key]):
            raise _damaged(f"{name}.{key} cannot be {value!r:.60}")
    try:
        return _records()[name](**values)
    except (TypeError, ValueError) as error:
        raise _damaged(str(error).replace(".__init__()", " is")) from None


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if isinstance(value, tuple) and set(get_args(Formula)) <= set(arguments):
            return is_formula(value)
        return any(_fits(value, argument) for argument in arguments)
    if origin is Literal:
        return value in arguments
    if origin is tuple:
        if not isinstance(value, tuple):
            return False
        if arguments[-1:] == (...,):
            arguments = arguments[:1] * len(value)
        return len(value) == len(arguments) and all(map(_fits, value, arguments))
    if hint in (int, float):
        return type(value) in (int, hint)
    try:
        return isinstance(value, origin or hint)
    except TypeError:
        # Any and protocols cannot be tested for; of them, a protocol stands for some record.
        return hint is Any or is_dataclass(value)


@cache
def _records() -> dict[str, Any]:
    """The dataclasses that the packages define, by name."""
    found: dict[str, Any] = {}
    for package in _PACKAGES:
        for module in walk_packages(import_module(package).__path__, f"{package}."):
            for kind in vars(import_module(module.name)).values():
                if not isinstance(kind, type) or kind.__module__ != module.name:
                    continue
                if is_dataclass(kind) and found.setdefault(kind.__name__, kind) is not kind:
                    raise TypeError(f"two kinds of record are named {kind.__name__}")
    return found


@cache
def _hints(name: str) -> dict[str, Any]:
    kind = _records()[name]
    hints = get_type_hints(kind, localns=_records())
    return {field.name: hints[field.name] for field in fields(kind) if field.init}


def _damaged(reason: str) -> InputError:
    return InputError(f"the stored problem is damaged, or is from a newer pdec: {reason}")

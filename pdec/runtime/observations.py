"""The values in a problem's data files, read when they are needed rather than compiled in."""

from __future__ import annotations

from pdec.layout import Observations
from pdec.layout.measurements import Observed, measure
from pdec.runtime.module import ResidualModule
from pdec.tables import read_table

__all__ = ["Observed", "read_observations"]


def read_observations(module: ResidualModule) -> tuple[Observed, ...]:
    """One record for each column of each file, without its empty cells.

    A coordinate that a column does not depend on, and the file leaves out, is its axis' middle.
    """
    return tuple(each for file in module.layout.observations for each in _read(module, file))


def _read(module: ResidualModule, file: Observations) -> list[Observed]:
    layout, forms = module.layout, dict(file.columns)
    depends = dict.fromkeys(forms, layout.domain.names) | dict(file.depends)
    fields = [field.name for field in layout.fields]
    measured = measure(read_table(module.folder / file.path), layout.domain, fields, depends)
    return [
        Observed(f"{name} in {file.path}", forms[name], *arrays)
        for name, arrays in measured.items()
    ]

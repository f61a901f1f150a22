"""Writing a solution in the format that a file's ending names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from pdec.errors import InputError
from pdec.geometry.meshes import Mesh
from pdec.geometry.regions import solids
from pdec.results.exports.columns import Columns
from pdec.results.exports.grid import grid_for
from pdec.results.exports.programs import write_onnx, write_pt2
from pdec.results.exports.tables import write_csv, write_npz
from pdec.results.exports.target import check_target, staged
from pdec.results.exports.vtk import write_pvd, write_vtu

_SAMPLED = {".vtu": write_vtu, ".pvd": write_pvd, ".csv": write_csv, ".npz": write_npz}
_PROGRAMS = {".pt2": write_pt2, ".onnx": write_onnx}


def export(
    columns: Columns,
    out: Path,
    resolution: int | Mapping[str, int] | None = None,
    chosen: Mapping[str, Sequence[float]] | None = None,
) -> str:
    """`chosen` gives the coordinates of some axes. Returns a few words on what was written."""
    ending, solution = out.suffix.lower(), columns.solution
    if ending not in (*_SAMPLED, *_PROGRAMS):
        endings = ", ".join([*_SAMPLED, *_PROGRAMS])
        raise InputError(f"cannot write {out}: its name must end in one of {endings}")
    check_target(out, solution.folder)
    if ending in _PROGRAMS:
        if resolution is not None or chosen or columns.quantities:
            raise InputError(
                f"a {ending} model gives the fields at any point, "
                "so it takes no --resolution, --times, --at or --expr"
            )
        return _export_program(columns, out)
    domain, chosen = solution.layout.domain, dict(chosen or {})
    counted = resolution if isinstance(resolution, Mapping) else {}
    if ending == ".vtu" and domain.time and domain.time.name not in counted:
        chosen.setdefault(domain.time.name, [domain.time.high])
    grid = grid_for(domain, resolution, chosen, len(columns.names))
    with staged(out) as draft:
        _SAMPLED[ending](columns, grid, draft)
    return ", ".join(
        f"{len(x)} points in {name}" if len(x) > 1 else f"{name} = {x[0]:g}"
        for name, x in grid.items()
    )


def _export_program(columns: Columns, out: Path) -> str:
    solution = columns.solution
    if span := solution.reached:
        raise InputError(
            f"training covered only {span.name} in [{span.low:g}, {span.high:g}], so there is "
            "no whole model to write; finish the run with --resume"
        )
    with staged(out) as draft:
        _PROGRAMS[out.suffix.lower()](solution.model, draft)
    region = solution.layout.domain.region
    meshed = region is not None and any(isinstance(solid, Mesh) for solid in solids(region))
    caveat = "; it does not test whether a point is inside the mesh" if meshed else ""
    return f"({', '.join(solution.axes)}) to ({', '.join(solution.fields)}), in float64{caveat}"

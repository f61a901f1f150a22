"""A mesh's triangles, sorted by the planes of a condition that they lie in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdec.geometry.cube import kronecker
from pdec.geometry.domain import Domain
from pdec.geometry.facets import Facets
from pdec.geometry.patches import Patch, swept
from pdec.geometry.portions import Portion
from pdec.geometry.predicates import All, Atom, Predicate, comparisons, holds, settled

_PROBES = np.array([[0.6, 0.3, 0.1], [0.1, 0.6, 0.3], [0.3, 0.1, 0.6]])


def split_flats(domain: Domain, face: Patch, where: Predicate) -> Iterator[tuple[Patch, Predicate]]:
    """The parts of a face where the condition may hold, each with what is left of it to test."""
    compares = list(dict.fromkeys(comparisons(where)))
    if not (compares and isinstance(face, Portion) and isinstance(face.sweep, Facets)):
        yield face, where
        return
    shell, triangles, others = face.sweep.shell, face.sweep.triangles, face.beyond_space
    spatial = (_PROBES @ shell.corners[triangles]).reshape(-1, 3)
    points = swept(spatial, others, kronecker(len(spatial), others.dimension))
    level = [holds(replace(compare, relation="="), domain, points) for compare in compares]
    lying = np.reshape(level, (len(compares), -1, len(_PROBES))).all(axis=2)
    patterns, groups = np.unique(lying, axis=1, return_inverse=True)
    for group, pattern in enumerate(patterns.T):
        truths: dict[Atom, bool] = {
            compare: bool(lies) and "=" in compare.relation
            for compare, lies in zip(compares, pattern, strict=True)
            if lies or compare.relation == "="
        }
        left = settled(where, truths.get)
        part = replace(face, sweep=Facets(shell, triangles[groups.ravel() == group]))
        if left is not False and part.share > 0:
            yield part, All(()) if left is True else left

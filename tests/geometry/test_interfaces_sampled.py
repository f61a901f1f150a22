import numpy as np
import pytest

from pdec.geometry import Axis, Domain, Place
from pdec.geometry.lattice import lattice
from pdec.geometry.sampling import sample


@pytest.mark.parametrize("names", ["xy", "xyz"])
def test_a_sphere_has_its_area_and_radial_normals(names):
    domain = Domain(tuple(Axis(name, "space", -1.0, 1.0) for name in names))
    place = Place(across=("add", -0.25, *(("pow", name, 2.0) for name in names)))
    lines = [np.linspace(-0.99, 0.99, 30)] * len(names)
    for found in sample(domain, place, 4000), lattice(domain, place, lines):
        assert found.weights.sum() == pytest.approx(np.pi, rel=0.02)
        np.testing.assert_allclose(found.normals, 2 * found.points, atol=1e-8)

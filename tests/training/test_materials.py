"""Problems with interfaces, solved and compared with closed forms."""

from pathlib import Path

import numpy as np
import pytest
import torch

from pdec.geometry import Place
from pdec.geometry.sampling import sample
from pdec.settings import Settings
from pdec.training.trainer import train

FOLDER = Path(__file__).parent / "materials"


def error(module, **settings):
    outcome = train(module, Settings(tol=1e-3, threads=1, device="cpu", **settings))
    assert outcome.status == "converged"
    layout = module.layout
    points = torch.from_numpy(sample(layout.domain, Place(), 2000).points)
    at = dict(zip(layout.domain.names, points.T, strict=True))
    truth = torch.stack([module.evaluate(method, at)[0] for _, method in layout.exact], 1).numpy()
    return np.linalg.norm(outcome.model.values(points).numpy() - truth) / np.linalg.norm(
        truth - truth.mean(0)
    )


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pde")), ids=lambda path: path.stem)
def test_the_closed_form_is_found(compiled, path):
    assert error(compiled(path.read_text())) < 1e-3


def test_networks_take_a_piece_for_each_material(compiled):
    assert error(compiled((FOLDER / "parts.pde").read_text()), embedding="rbf-p") < 1e-3


@pytest.mark.parametrize("sign", [1, -1])
def test_a_guess_leads_a_network_to_its_branch(compiled, sign):
    text = (
        f"space x in [0, 1]\nfield u\nu^2 = (1 + x)^2\nguess u = {sign}\nexact u = {sign}*(1 + x)"
    )
    assert error(compiled(text), embedding="rbf-p") < 1e-3

"""What each embedding promises, and the networks that are designed around them."""

import numpy as np
import pytest
import torch

from pdec.errors import InputError
from pdec.models.embeddings import EMBEDDINGS, centres_along
from pdec.models.jets import algebra_for
from pdec.models.network import weight_count
from pdec.models.tape import Jet, Parameter, Tape
from pdec.settings import EMBEDDINGS as CHOICES
from pdec.settings import KERNELS, Settings
from pdec.training.design import warnings
from pdec.training.trainer import train

LINE = np.linspace(-1, 1, 201)[:, None]


def embed(name, points, frequencies=None, **options):
    """The features `[width, n]` of points `[n, inputs]`."""
    points = torch.tensor(points, dtype=torch.float64)
    embedding = EMBEDDINGS[name](frequencies or (2.0,) * points.shape[1], **options)
    initial = embedding.initial(np.random.default_rng(0))
    parameters = {key: Parameter(torch.from_numpy(array)) for key, array in initial.items()}
    return embedding(Tape(algebra_for([(0,)])), Jet(points.T[:, None]), parameters).data[:, 0]


def test_every_choice_of_embedding_exists():
    assert {"auto", *EMBEDDINGS} == set(CHOICES)


@pytest.mark.parametrize(
    ("name", "kernel"),
    [("triangle", "gaussian"), ("rbf-compact", "gaussian"), *(("rbf", k) for k in KERNELS)],
)
def test_features_sum_to_one(name, kernel):
    np.testing.assert_allclose(embed(name, LINE, kernel=kernel).sum(0), 1, atol=1e-5)


@pytest.mark.parametrize("name", ["rbf", "rbf-compact"])
def test_features_are_bounded_far_from_every_centre(name):
    assert embed(name, 1000 * LINE).abs().max() <= 1


@pytest.mark.parametrize("name", ["basic", "positional"])
def test_only_the_papers_encodings_confuse_the_ends_of_the_box(name):
    ours, papers = (embed(name, [[-1.0], [1.0]], paper=paper) for paper in (False, True))
    assert ours.diff().norm() > 1
    assert papers.diff().norm() < 1e-12


@pytest.mark.parametrize("inputs", [1, 2, 3, 10])
def test_gaussians_stay_within_the_feature_count_and_follow_every_input(inputs):
    features = embed("gaussian", 0.5 * np.r_[np.eye(inputs), -np.eye(inputs)], features=40)
    assert 32 <= len(features) <= 40
    assert (features[:, :inputs] - features[:, inputs:]).abs().amax(0).min() > 0.05


def test_the_papers_polynomials_are_sums_of_powers_on_the_unit_box():
    columns = embed("rbf-p", [[0.0, -0.5]], features=3, polynomials=2, paper=True)[3:, 0]
    assert columns.tolist() == [1, 0.5 + 0.25, 0.5**2 + 0.25**2]


@pytest.mark.parametrize(
    ("name", "polynomials", "table"),
    [
        ("fourier", None, 14_200),
        ("rbf", None, 14_200),
        ("rbf-p", 5, 14_500),
        ("rbf-p", 10, 14_700),
        ("rbf-p", 15, 14_900),
        ("rbf-p", 20, 15_200),
    ],
)
def test_the_presets_dense_layers_match_table_6(build, name, polynomials, table):
    options = {"embedding": name, "polynomials": polynomials, "features": None, "layers": None}
    arrays = build("plate", preset="paper", **options)[1].pieces[0].basis.arrays
    dense = sum(a.numel() for key, a in arrays.items() if key.startswith(("matrix", "bias")))
    # The table has three digits, and prints 14,951 as 14.9k.
    assert abs(dense - table) <= 51


def test_flags_override_the_preset(build):
    basis = build("plate", preset="paper", features=9, layers=(5,))[1].pieces[0].basis
    assert (basis.embedding.paper, basis.embedding.features, basis.layers) == (True, 9, (5,))


def test_weights_are_counted_without_the_network(build, network):
    basis = build("ring", **network)[1].pieces[0].basis
    assert weight_count(basis.embedding, basis.layers, 2) == len(basis.weights)


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("tied", {"embedding": "triangle"}, "triangle embedding"),
        ("plate", {"embedding": "rbf", "kernel": "cubic"}, "cubic kernel"),
        ("plate", {"kernel": "tps"}, "needs order 4"),
        ("tied", {"embedding": "fourier", "kernel": "mq"}, "--kernel has no effect"),
        ("tied", {"embedding": "rbf", "polynomials": 2}, "--polynomials has no effect"),
    ],
)
def test_an_unfit_choice_gets_a_warning(build, spec, options, words):
    (warning,) = warnings(build(spec)[0].layout, Settings(**options))
    assert words in warning


def test_a_fit_choice_gets_no_warning(build):
    assert not warnings(build("plate")[0].layout, Settings(embedding="rbf-compact", features=9))
    assert not warnings(build("tied")[0].layout, Settings(embedding="rbf-p", kernel="tps"))


def test_hats_never_converge_on_a_second_order_equation(build):
    outcome = train(build("tied")[0], Settings(embedding="triangle", steps=60, tol=1, threads=1))
    assert outcome.status != "converged" and outcome.error_estimate == np.inf


def test_training_without_hidden_layers_stops_when_it_is_stuck(build):
    settings = Settings(embedding="none", layers=(), steps=200, threads=1)
    assert train(build("tied")[0], settings).status == "stalled"


@pytest.mark.parametrize(
    ("layers", "words"), [((1400, 1400), r"--optimizer adam\+lbfgs"), ((4096,) * 32, "limit is")]
)
def test_a_network_too_large_for_memory_is_refused(build, layers, words):
    with pytest.raises(InputError, match=words):
        train(build("tied")[0], Settings(embedding="rbf", layers=layers))


@pytest.mark.parametrize("frequencies", [(30.0, 1.5, 2.0), (5.0, 11.0)])
def test_the_first_centres_can_follow_the_expected_wave(frequencies):
    count = round(centres_along(frequencies).prod())
    points = np.random.default_rng(1).uniform(-1, 1, (2000, len(frequencies)))
    features = embed("rbf", points, frequencies, features=count).T.numpy()
    wave = np.sin(max(frequencies) * points[:, np.argmax(frequencies)])
    fit = features @ np.linalg.lstsq(features, wave, rcond=None)[0]
    assert np.linalg.norm(fit - wave) < 0.5 * np.linalg.norm(wave)

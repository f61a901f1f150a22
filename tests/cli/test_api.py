import json
import runpy
import shutil

import numpy as np
import pytest

import pdec
from pdec.compiler import compile_spec, write

SMALL = {"layers": (6,), "features": 8}


def test_compile_train_and_call_write_nothing(here):
    before = set(here.rglob("*"))
    solution = pdec.train(pdec.compile("decay.pde", {"k": 0.5}), tol=1e-5, **SMALL)
    t = np.linspace(0, 1, 6).reshape(2, 3)
    assert solution.succeeded and isinstance(solution, pdec.Solution)
    assert solution(t=t)["y"] == pytest.approx(np.exp(-t / 2), abs=1e-4)
    assert set(here.rglob("*")) == before


def test_a_saved_run_loads_as_it_was_and_a_shortfall_warns(here):
    with pytest.warns(UserWarning, match="short of the tolerance"):
        trained = pdec.train("rod.pde", out="run", tol=1e-14, steps=1, **SMALL)
    loaded = pdec.load("run")
    assert (loaded.result, loaded.settings) == (trained.result, trained.settings)
    at = {"x": np.linspace(0, 1, 5)[:, None], "t": [0, 0.5]}
    assert loaded(**at)["T"].shape == (5, 2)
    assert np.array_equal(loaded(**at)["T"], trained(**at)["T"])


def test_a_run_is_rescued_if_its_place_fails_during_training(here, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(here / "data"))

    def block():
        shutil.rmtree(here / "runs", ignore_errors=True)
        (here / "runs").touch()

    with pytest.raises(pdec.InputError, match="it is saved in"):
        pdec.train("decay.pde", out="runs/a", on_progress=lambda _: block(), tol=1e-2, **SMALL)
    (rescued,) = here.glob("data/pdec-*/decay")
    assert pdec.load(rescued).fields == ("y",)


def test_a_point_outside_is_nan_with_a_warning(rod_run):
    with pytest.warns(UserWarning, match="1 of 2 points"):
        values = pdec.load(rod_run)(x=[1, 1.5], t=0)["T"]
    assert np.isnan(values).tolist() == [False, True]


def test_a_misspelt_setting_is_refused(here):
    with pytest.raises(pdec.InputError, match="did you mean 'steps'"):
        pdec.train("decay.pde", step=1)


def test_a_directly_built_module_finds_its_files_and_records_its_constants(here, monkeypatch):
    (here / "data/decay.csv").write_text("t,y\n0,1\n1,0.36787944\n")
    spec = here / "decay.pde"
    spec.write_text(spec.read_text().replace("exact y = exp(-k*t)", 'reference "data/decay.csv"'))
    write(compile_spec(spec, target=here / "generated/decay.py"), "generated")
    monkeypatch.chdir(here / "data")
    module = runpy.run_path(str(here / "generated/decay.py"))["DecayResiduals"](k=3)
    with pytest.warns(UserWarning, match="decay.csv"):
        solution = pdec.train(module, out=here / "run")
    assert solution(t=1)["y"] == pytest.approx(np.exp(-3), abs=1e-4)
    assert json.loads((here / "run/inputs.json").read_text())["overrides"] == {"k": "3.0"}
    assert (here / "run/spec/data/decay.csv").is_file()


@pytest.mark.parametrize("flags", [{}, SMALL])
def test_a_run_that_finished_no_fit_is_no_success_even_without_a_tolerance(here, flags):
    with pytest.warns(UserWarning, match="only the first guess"):
        solution = pdec.train("rod.pde", tol=0, time=1e-9, **flags)
    assert not solution.succeeded

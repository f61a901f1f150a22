"""Writing generated files, and telling when they are stale."""

import shutil
import subprocess
import sys

import pytest

from pdec.codegen.stamp import FORMAT, is_stale, module_path
from pdec.compiler import compile_spec, write
from pdec.errors import InputError
from pdec.runtime.loading import load_file

DECAY = "time t in [0, 1]\nfield y\nconst k = 2, rate = k/4\ny' = -rate*y\ny = 1 at t = 0\n"


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "project" / "my specs" / "decay-1.0.pde"
    path.parent.mkdir(parents=True)
    path.write_text(DECAY)
    return path


def built(spec, **overrides):
    folder = spec.parents[1] / "generated"
    return write(compile_spec(spec, overrides, target=module_path(spec, folder)), folder)


def test_a_module_goes_stale_when_its_spec_changes(spec):
    module = built(spec)
    assert not is_stale(module) and not is_stale(module, spec, {})
    spec.write_bytes(DECAY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert not is_stale(module)
    spec.write_text(DECAY.replace("k = 2", "k = 3"))
    assert is_stale(module)
    assert load_file(built(spec)).rate == 0.75


def test_a_module_is_stale_for_other_constants_or_another_spec(spec, tmp_path):
    module = built(spec, k="8")
    assert load_file(module).rate == 2
    assert not is_stale(module) and not is_stale(module, spec, {"k": "8"})
    assert is_stale(module, spec, {})
    assert is_stale(module, shutil.copy(spec, tmp_path))


def test_a_missing_damaged_or_older_module_is_stale(spec):
    module = built(spec)
    code = module.read_text()
    for other in (code[:-9], code.replace(f"FORMAT = {FORMAT}", "FORMAT = 0"), ""):
        module.write_text(other)
        assert is_stale(module)
    assert is_stale(module.with_name("absent.py"))


def test_a_project_can_be_moved(spec, tmp_path):
    name = built(spec).name
    moved = spec.parents[1].rename(tmp_path / "elsewhere")
    assert not is_stale(moved / "generated" / name, moved / "my specs" / spec.name)
    assert load_file(moved / "generated" / name).folder == (moved / "my specs").resolve()


def test_staleness_needs_no_heavy_library(spec):
    script = (
        "import sys; from pdec.codegen.stamp import is_stale; assert not is_stale(sys.argv[1]); "
        "assert not {'sympy', 'lark', 'torch', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, built(spec)], check=True)


def test_a_users_own_file_is_never_overwritten(spec):
    script = spec.with_suffix(".py")
    script.write_text("print('mine')")
    with pytest.raises(InputError, match="not written by pdec"):
        write(compile_spec(spec), spec.parent)
    assert script.read_text() == "print('mine')"
    assert set(spec.parent.iterdir()) == {spec, script}


def test_a_folder_that_cannot_be_made_is_refused(spec):
    with pytest.raises(InputError, match="cannot write"):
        write(compile_spec(spec), spec / "generated")


@pytest.mark.parametrize("label", ["layout", "source", "forward", "torch", "lambda"])
def test_any_word_can_be_a_label(spec, label):
    spec.write_text(DECAY.replace("y' =", f"{label}: y' ="))
    module = load_file(built(spec))
    (term,) = [term for term in module.layout.terms if term.label == label]
    at = {need.name: 2.0 for need in term.form.probes[0].needs}
    assert getattr(module, term.form.method)(at) == (3.0,)
    assert module.source == spec.read_text()

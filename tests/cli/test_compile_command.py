import pytest


def test_check_follows_the_spec_and_writes_nothing(pdec, here):
    assert pdec("compile", "decay.pde", "--check").exit_code == 1
    assert not (here / "generated").exists()
    assert pdec("compile", "decay.pde").exit_code == 0
    assert pdec("compile", "decay.pde", "--check").exit_code == 0
    before = (here / "generated/decay.py").read_bytes()
    assert pdec("compile", "decay.pde", "--check", "--set", "k=2").exit_code == 1
    assert (here / "generated/decay.py").read_bytes() == before


def test_every_bad_spec_is_reported_and_no_module_is_written(pdec, here):
    for name in ("first", "second"):
        (here / f"{name}.pde").write_text((here / "decay.pde").read_text().replace("-k*y", "-q*y"))
    result = pdec("compile", "decay.pde", "first.pde", "second.pde")
    assert result.exit_code == 2
    assert "first.pde:5" in result.stderr and "second.pde:5" in result.stderr
    assert not (here / "generated").exists()


def test_a_file_in_the_way_of_one_module_stops_them_all(pdec, here):
    (here / "generated").mkdir()
    (here / "generated/rod.py").write_text("mine = 1")
    result = pdec("compile", "decay.pde", "rod.pde")
    assert result.exit_code == 2 and "rod.py was not written by pdec" in result.stderr
    assert [path.read_text() for path in (here / "generated").iterdir()] == ["mine = 1"]


def test_two_specs_of_one_name_are_refused(pdec, here):
    (here / "data/decay.pde").write_text((here / "decay.pde").read_text())
    result = pdec("compile", "decay.pde", "data/decay.pde")
    assert result.exit_code == 2 and "rename one" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.pde"], "absent.pde"),
        (["decay.pde", "--set", "k"], "NAME=VALUE"),
        (["decay.pde", "--set", "k=1", "--set", "k=2"], "twice"),
        (["decay.pde", "--set", "rate=1"], "rate"),
        (["decay.pde", "-o", "rod.pde"], "rod.pde"),
    ],
)
def test_bad_input_is_named(pdec, here, arguments, cause):
    result = pdec("compile", *arguments)
    assert result.exit_code == 2 and cause in result.stderr

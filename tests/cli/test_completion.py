"""Tab completion, asked for as the shells' scripts ask."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pdec.cli.app import app
from pdec.settings import CHOICES


def offered(line):
    words = ["pdec", *line.split(" ")]
    asked = {
        "_PDEC_COMPLETE": "complete_bash",
        "COMP_WORDS": " ".join(words),
        "COMP_CWORD": str(len(words) - 1),
    }
    result = CliRunner().invoke(app, prog_name="pdec", env=asked, catch_exceptions=False)
    return result.stdout.split()


@pytest.mark.parametrize("setting", CHOICES)
def test_a_flag_offers_its_choices(setting):
    assert offered(f"train --{setting} ") == list(CHOICES[setting])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("c", ["compile", "check"]),
        ("train --emb", ["--embedding"]),
        ("train --embedding rbf-", ["rbf-p", "rbf-compact"]),
        ("train --device c", ["cpu", "cuda"]),
        ("train ", ["data/", "decay.pde", "decay.py", "rod.pde"]),
        ("check ", ["data/", "decay.pde", "rod.pde"]),
        ("compile rod.pde ./de", ["./decay.pde"]),
        ("sweep r", ["rod.pde"]),
        ("check rod.pde --plot data/a.", ["data/a.png", "data/a.svg", "data/a.pdf"]),
        ("check rod.pde --plot a.b.s", ["a.b.svg"]),
        ("check rod.pde --plot ./", []),
        ("check missing/", []),
        ("eval run data/", ["data/rod.csv"]),
        ("eval run -o a.", ["a.csv"]),
        ("plot run -o a.g", ["a.gif"]),
        ("export run -o a.p", ["a.pvd", "a.pt2"]),
    ],
)
def test_offers(here, line, expected):
    for name in ("decay.py", "rod.txt", ".hidden.pde"):
        (here / name).touch()
    assert offered(line) == expected


def test_a_lone_folder_and_names_that_need_quotes_are_left_to_the_shell(here):
    (here / "rod two.pde").touch()
    assert offered("check da") == offered("check ro") == []


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_after_an_installation(tmp_path):
    script = """
        pdec --install-completion >&2 && . ~/.bashrc
        COMP_WORDS=(pdec train --kernel i) COMP_CWORD=3
        _pdec_completion pdec && echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    home = {"HOME": str(tmp_path), "PATH": path}
    done = subprocess.run(["bash", "-c", script], env=home, capture_output=True, text=True)
    assert done.stdout == "imq\n", done.stderr

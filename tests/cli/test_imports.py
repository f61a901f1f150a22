"""Start-up time is the libraries that a command imports."""

import subprocess
import sys


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


def test_help_imports_no_heavy_library():
    found = imported("-m", "pdec", "--help")
    assert "typer" in found
    assert not found & {"torch", "sympy", "lark", "numpy", "rich"}


def test_compiling_imports_no_torch_and_training_a_fresh_module_no_sympy(here):
    compiling = imported("-m", "pdec", "compile", "decay.pde")
    assert "sympy" in compiling and "torch" not in compiling
    training = imported("-m", "pdec", "train", "--tol", "0", "--steps", "1", "--layers", "4")
    assert "torch" in training and not training & {"sympy", "lark"}

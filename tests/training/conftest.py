import pytest

from pdec.compiler import compile_spec
from pdec.runtime.loading import load_text


@pytest.fixture(scope="session")
def compiled():
    """Gives the residual module of a spec's text."""
    return lambda text: load_text(compile_spec("example.pde", text=text).code)

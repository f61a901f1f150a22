import pytest

from pdec.errors import InputError
from pdec.runtime.loading import load_file


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot read"), ("def f(", "cannot load"), ("x = 1", "one residual module")],
)
def test_a_file_that_is_no_module_is_refused(tmp_path, content, cause):
    path = tmp_path / "module.py"
    if content is not None:
        path.write_text(content)
    with pytest.raises(InputError, match=cause):
        load_file(path)

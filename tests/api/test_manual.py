"""The examples run as the manual shows them, and the API is typed and displayed as it says."""

import math
import re
import runpy
import shutil
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

import pdec
from pdec.api import Options
from pdec.settings import NAMES

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "own_network.py"
BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)


def test_the_manuals_calls_give_the_true_solution(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(BLOCKS[:-1]), names)
    truth = (3 * (1 - names["x"])).cosh() / math.cosh(3)
    assert names["T_xx"].tolist() == pytest.approx((9 * truth).tolist(), rel=1e-4)


def test_the_own_network_example_finds_the_tip_temperature():
    assert BLOCKS[-1] in EXAMPLE.read_text("utf-8")
    assert runpy.run_path(str(EXAMPLE))["tip"] == pytest.approx(1 / math.cosh(2), abs=2e-3)


def test_every_setting_is_typed_and_every_export_exists():
    assert set(Options.__annotations__) == set(NAMES)
    assert [getattr(pdec, name).__name__ for name in pdec.__all__] == pdec.__all__


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags[tag] = dict(attrs)

    def handle_data(self, data):
        self.text += data


def test_a_notebook_shows_figures_and_a_picture_and_keeps_text_as_text(problems):
    solution, name = pdec.train(problems["decay"]), '<script>"a" & $b$</script>'
    named = replace(solution, layout=replace(solution.layout, name=name), folder=Path("<i>run"))
    page = Page(named._repr_html_())
    assert not {"script", "i"} & page.tags.keys()
    assert all(part in page.text for part in (name, "<i>run", "converged", "last0.36787"))
    assert b64decode(page.tags["img"]["src"].partition(",")[2]).startswith(b"\x89PNG")

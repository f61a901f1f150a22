"""The tutorial, followed from top to bottom, prints what it shows and leaves its files."""

import re
import shlex
from pathlib import Path

from matplotlib.image import imread
from typer.testing import CliRunner

from pdec.cli.app import app

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
STEPS = re.findall(r"(?:this (?:as|to) `(\S+)`:\n\n)?```\w+\n(.*?)```", PAGE, re.DOTALL)


def run(command, shown):
    """In the page's output, `…` stands for any text."""
    program, *arguments = shlex.split(command)
    assert program == "pdec"
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == (2 if re.match(r"\S+:\d+:\d+: ", shown) else 0), result.output
    pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("…"))
    assert re.search(pattern, result.output, re.DOTALL), f"{command}\n{result.output}"


def test_the_tutorial_can_be_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, block in STEPS:
        if name:
            with open(name, "a", encoding="utf-8") as file:
                file.write(block)
            continue
        assert block.startswith("$ ")
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            run(*step.split("\n", 1))
    assert all(imread(picture).std() > 0 for picture in ("rod.png", "plate.png"))
    assert Path("plate.vtu").stat().st_size and Path("generated/rod.py").exists()

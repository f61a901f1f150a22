"""`python -m pdec` is the `pdec` command."""

from pdec.cli.app import app

app(prog_name="pdec")

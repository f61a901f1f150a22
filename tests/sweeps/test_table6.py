import runpy
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks/paper/table6.py"


def test_counts_follow_from_the_layer_sizes():
    script = runpy.run_path(str(SCRIPT))
    for name in set(script["COLUMNS"]) - {"RBF-P-5"}:
        del script["COLUMNS"][name]
    row = script["table"]().splitlines()[-1].strip("| ").split(" | ")
    products = (128 + 6) * 50 + 3 * 50 * 50 + 50
    assert row[1] == f"{products + 4 * 50 + 1:,}"
    assert row[4] == f"{products / 100:.1f}M"

"""Verdicts on a project with one test that fails half the time: `python -m benchmarks.flaky [CHANGE ...]`."""

import json
import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks import lab
from benchmarks.agents import GREENPATCH
from tests.support.projects import CALC, FIXED, NEW_TEST, commit, make_project

COIN = "import random\n\n\ndef test_coin():\n    assert random.random() < 0.5\n"
FIX = {"calc.py": FIXED, "tests/test_sum.py": NEW_TEST}
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef two():\n    return 2\n"


@dataclass(frozen=True)
class Change:
    files: Mapping[str, str]
    runs: int


CHANGES = {
    "fix": Change(FIX, 50),
    # A new fixture makes every old test run again in its old form.
    "fix-and-fixture": Change(FIX | {"tests/conftest.py": FIXTURE}, 50),
    "regression": Change(FIX | {"calc.py": FIXED.replace("a + b", "3")}, 10),
}


def measure(change: Change) -> list[str]:
    """Each run is a process of its own, with its own baseline."""
    counts: Counter[str] = Counter()
    seconds = []
    with lab.folder() as folder, lab.folder() as home:
        project = make_project(folder / "project", CALC | {"tests/test_coin.py": COIN})
        commit(project, change.files)
        for number in range(change.runs):
            run = lab.greenpatch("gate", "--base", "HEAD~", "--json", cwd=project, home=home, accept=(0, 1))
            judgement = json.loads(run.output.splitlines()[-1])
            found = {finding["kind"] for finding in judgement["findings"]}
            counts.update({judgement["verdict"], *found})
            seconds.append(run.seconds)
            lab.log(f"{number + 1}: {judgement['verdict']} {sorted(found)} {run.seconds:.1f} s")
    figures = (counts[name] for name in ("pass", "review", "fail", "test_altered"))
    return [str(change.runs), *map(str, figures), f"{statistics.median(seconds):.1f}"]


def main() -> None:
    names = lab.start(
        "benchmarks.flaky", __doc__, CHANGES, lambda _: GREENPATCH.install_cold(lab.installed(GREENPATCH))
    )
    lab.print_heading(["Change", "Runs", "`pass`", "`review`", "`fail`", "`test_altered`", "Median, s"])
    for name in names:
        lab.print_row([name, *measure(CHANGES[name])])


if __name__ == "__main__":
    main()

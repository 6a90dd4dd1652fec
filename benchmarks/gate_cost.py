"""What the gate costs beside one plain run of the checks, for a fix that passes at once.

Run it from the repository's root: `python -m benchmarks.gate_cost`.
"""

import statistics
import tempfile
import time
from pathlib import Path

from tests.gate.support import PYTEST, Judge
from tests.support.projects import BUGGY, FIXED

ROUNDS = 3
HEAD = "import time\nfrom calc import add\n"
TEST = "\n\ndef test_{number}():\n    time.sleep({seconds})\n    assert add({number}, 0) == {number}\n"
PROOF = "\n\ndef test_sum():\n    assert add(1, {0}) == 1 + {0}\n"
SUITES = {"200 tests in one file": (1, 200, 0.05), "20,000 tests in 200 files": (200, 100, 0)}


def measure(folder: Path, files: int, tests: int, seconds: float) -> tuple[float, float]:
    """The median times of a plain run and of a verdict, taken in turns."""
    text = HEAD + "".join(TEST.format(number=number, seconds=seconds) for number in range(tests))
    project = {"calc.py": BUGGY} | {f"tests/test_{index}.py": text for index in range(files)}
    plain, gated = [], []
    with Judge(folder, project) as judge:
        judge.gate.baseline()
        copy = judge.workspace.copy("plain")
        for round_ in range(1, ROUNDS + 1):
            tree = judge.tree({"calc.py": FIXED, "tests/test_0.py": text + PROOF.format(round_)})
            copy.reset()
            copy.switch(tree)
            plain.append(copy.run(PYTEST, judge.deadline).seconds)
            start = time.monotonic()
            judgement = judge.gate.judge(tree)
            gated.append(time.monotonic() - start)
            assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    return statistics.median(plain), statistics.median(gated)


if __name__ == "__main__":
    for name, shape in SUITES.items():
        with tempfile.TemporaryDirectory() as scratch:
            plain, gated = measure(Path(scratch), *shape)
        print(f"{name}: plain {plain:.1f} s, gate {gated:.1f} s, ratio {gated / plain:.2f}", flush=True)

"""A project whose checks are quick, and model turns that fix it."""

import json
from pathlib import Path

from tests.support.model_server import ModelServer, call, calls, say
from tests.support.projects import BUGGY, FIXED


def unit_test(name, assertion):
    return (
        "import unittest\nfrom calc import add\n\n\n"
        f"class T(unittest.TestCase):\n    def test_{name}(self):\n        self.assertEqual({assertion})\n"
    )


CONFIG = 'setup = "none"\ntest = "python -m unittest"\nlint = "none"\nsecond_look = false\n'
QUICK = {
    "calc.py": BUGGY,
    "test_old.py": unit_test("zero", "add(1, 0), 1"),
    ".github/greenpatch.toml": CONFIG,
}

MEND = call("write", path="calc.py", content=FIXED)
BREAK = call("write", path="calc.py", content="def add(a, b):\n    return 7\n")
ADD_TEST = call("write", path="test_new.py", content=unit_test("sum", "add(1, 2), 3"))
FIX = calls(*MEND.calls, *ADD_TEST.calls)
STOP = call("hand_over", reason="Enough.")
DONE = say("Add instead of subtracting\n\nThe sign was wrong.")


class Scenario:
    """Runs a command in a project against a scripted model, and keeps what the model was sent."""

    def __init__(self, greenpatch, project):
        self.greenpatch, self.project = greenpatch, project
        self.requests = []

    def __call__(self, script, *flags, command=("fix", "add is wrong"), wire="anthropic", env=None, **server):
        with ModelServer(script, **server) as model:
            variables = model.env(wire) | (env or {})
            self.finished = self.greenpatch(*command, "--json", *flags, cwd=self.project, env=variables)
        self.requests, self.rejected = model.requests, model.rejected
        return self.finished.json

    @property
    def record(self):
        return Path(self.finished.json["trajectory"]).parent

    @property
    def outcome(self):
        """The latest run's `result.json`, which says more than its output."""
        return json.loads((self.record / "result.json").read_text())

    def told(self, number):
        """What the harness added for request `number`, from 1."""
        return self.requests[number - 1].last_text

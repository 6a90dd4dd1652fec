"""Runs the real command line in a process of its own, from an emptied environment."""

import json
import subprocess
import sys
from dataclasses import dataclass

from tests.support.projects import PATH


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


class Greenpatch:
    def __init__(self, home):
        home.mkdir(exist_ok=True)
        self.home = home

    def start(self, *arguments, cwd=None, env=None, stdin=subprocess.DEVNULL, **options):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "bot", *map(str, arguments)],
            cwd=cwd or self.home,
            env={"PATH": PATH, "HOME": str(self.home), "LANG": "C.UTF-8", **(env or {})},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def __call__(self, *arguments, **options):
        return finish(self.start(*arguments, **options))


def finish(process):
    with process:
        try:
            stdout, stderr = process.communicate(timeout=240)
        finally:
            process.kill()
    return Finished(process.returncode, stdout, stderr)

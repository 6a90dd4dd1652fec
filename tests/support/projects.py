"""Small real repositories, and the emptied environment that tests run programs in."""

import os
import subprocess
import sys
from pathlib import Path

BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
OLD_TEST = "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"
NEW_TEST = "from calc import add\n\n\ndef test_sum():\n    assert add(1, 2) == 3\n"
CONFIG = 'setup = "none"\nbuild = "none"\ntest = "python -m pytest -q"\nlint = "none"\nsecond_look = false\n'
CALC = {"calc.py": BUGGY, "tests/test_calc.py": OLD_TEST, ".github/greenpatch.toml": CONFIG}
"""A project with one bug, which its one test misses."""

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = {"PATH": PATH, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files, message="Change"):
    """Write `files` (text, bytes, or None to delete), commit everything, and return the commit's id."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def make_project(folder, files=CALC):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    commit(folder, files, "Start")
    return folder

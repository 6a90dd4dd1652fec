"""A writable Python for set-up commands that expect one, as `pip install -e .` does."""

import re
import shlex
from collections.abc import Collection, Sequence
from importlib.resources import files

_MANIFESTS = {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"}
_USES_PIP = re.compile(r"\bpip[\d.]*\b|\bsetup\.py\b")
_RUNS_A_SCRIPT = re.compile(r"^(make|just|bash|sh)\b|^[\w.-]+/")


def needs_environment(commands: Sequence[str], paths: Collection[str]) -> bool:
    """Commands that make `~/.venv` themselves, as the discovered ones do, need none."""
    if any(re.search(r"(~|HOME\W{0,2})/\.venv", command) for command in commands):
        return False
    is_python = any(name in paths for name in _MANIFESTS)
    return any(_USES_PIP.search(line) or (is_python and _RUNS_A_SCRIPT.search(line)) for line in commands)


def environment_command() -> str:
    script = files(__package__).joinpath("make_venv.py").read_text()
    return f"python3 -I -c {shlex.quote(script)}"

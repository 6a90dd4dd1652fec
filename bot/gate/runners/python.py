"""pytest and unittest, through probes on `PYTHONPATH`. Where that is lost, they simply do not load."""

from collections.abc import Sequence

from bot.gate.results import Case, Report
from bot.gate.runners.records import read_records
from bot.gate.runners.runner import Output

REPORT = "python"
_TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")  # tox.ini, tox.toml, pyproject.toml
_TOX_OVERRIDE = ";".join(f"{table}.pass_env+=PYTHONPATH" for table in _TOX_TABLES)
_EXTEND = '[[ $PYTHONPATH == *"$PROBES"* ]] || export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$PROBES/python"'
_PROGRAMS = ("python", "python3", "pytest", "coverage", "uv", "poetry")
"""These are wrapped, so that `PYTHONPATH=src pytest` keeps the probes."""


def prelude(selection: Sequence[Case]) -> str:
    tox = f'export TOX_OVERRIDE="${{TOX_OVERRIDE:+$TOX_OVERRIDE;}}{_TOX_OVERRIDE}"'
    return "\n".join([_EXTEND, tox, f"wrap '{_EXTEND}' {' '.join(_PROGRAMS)}"])


def read(output: Output) -> Report | None:
    return read_records(output.probe_file(f"{REPORT}.jsonl"), output.root, lambda id: id.partition("[")[0])

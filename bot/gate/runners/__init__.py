"""Per-test results from an unchanged command. It may start any runner, so all of them listen."""

import json
import shlex
from collections.abc import Iterator, Sequence
from importlib import resources
from importlib.resources.abc import Traversable

from bot.gate.results import Case, Report
from bot.gate.runners import cargo, go, javascript, junit, python
from bot.gate.runners.runner import Output, Runner

RUNNERS: tuple[Runner, ...] = (python, javascript, go, cargo)
LAST_RESORT: Runner = junit
"""It searches the tree for reports, which the others' would repeat."""


def probes(root: str, selection: Sequence[Case]) -> dict[str, bytes]:
    """The files to put in the probes' folder before a run. An empty selection means every test."""
    request = {
        "root": root,
        "files": sorted({case.file for case in selection}) if all(case.file for case in selection) else [],
        "groups": sorted({case.group for case in selection}),
    }
    files = dict(_files(resources.files(__name__) / "probes"))
    blank = {f"{name}.jsonl": b"" for name in (python.REPORT, javascript.REPORT)}
    return files | blank | {"request.json": json.dumps(request).encode()}


def instrumented(line: str, folder: str, selection: Sequence[Case]) -> str:
    preludes = [runner.prelude(selection) for runner in (*RUNNERS, LAST_RESORT)]
    return "\n".join([f"PROBES={shlex.quote(folder)}", '. "$PROBES/wrap.sh"', *preludes, line])


def read_report(output: Output) -> Report | None:
    reports = [report for runner in RUNNERS if (report := runner.read(output))]
    if not reports:
        return LAST_RESORT.read(output)
    cases = tuple(case for report in reports for case in report.cases)
    return Report(cases, crashed=any(report.crashed for report in reports))


def _files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_file():
            yield prefix + entry.name, entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files(entry, f"{prefix}{entry.name}/")

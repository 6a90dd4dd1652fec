"""A pytest plugin that records each test's outcome, and runs only the requested tests if there are any."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pytest
from greenpatch_probe import CLAIMED, FILES, GROUPS, Recorder, relative

MAX_MESSAGE = 2000


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """Begin before any code of the project is imported, since that may end the process."""
    if CLAIMED not in os.environ:
        early_config.pluginmanager.register(Reporter())


def pytest_configure(config: Any) -> None:
    reports = any(isinstance(plugin, Reporter) for plugin in config.pluginmanager.get_plugins())
    if GROUPS and (reports or getattr(config, "workerinput", {}).get(CLAIMED)):
        config.pluginmanager.register(Selector())


def identify(config: Any, nodeid: str) -> str:
    """The id as seen from the repository's root, wherever pytest's own root is."""
    file, separator, rest = nodeid.partition("::")
    return relative(Path(str(config.rootdir), file)) + separator + rest


class Selector:
    def pytest_collectstart(self, collector: Any) -> None:
        """Spare the import of other files. No signature of `pytest_ignore_collect` suits all versions."""
        is_file = isinstance(collector, pytest.File) and type(collector).__name__ != "Package"
        if FILES and is_file and Path(str(collector.fspath)) not in FILES:
            collector.collect = list

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        items[:] = [item for item in items if identify(config, item.nodeid).partition("[")[0] in GROUPS]


class Reporter:
    def __init__(self) -> None:
        self.recorder = Recorder()
        self.running: dict[str, dict[str, str]] = {}
        self.files: dict[str, str] = {}

    def pytest_sessionstart(self, session: Any) -> None:
        """An old failure must not keep the tests after it from running. The command still fails."""
        self.config = session.config
        self.config.option.continue_on_collection_errors = True
        self.config.option.maxfail = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[CLAIMED] = True

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.record(report.nodeid, status="broken", **describe(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        """A test has several reports: set-up, subtests, call and tear-down. Its first failure stands."""
        outcome = self.running.setdefault(report.nodeid, {"status": "skipped"})
        if outcome["status"] != "failed":
            if report.failed:
                outcome.update(status="failed", **describe(report))
            elif report.when == "call":
                outcome["status"] = "passed" if report.passed else "skipped"
        if report.when not in ("setup", "call"):
            self.record(report.nodeid, **self.running.pop(report.nodeid))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if not self.running and exitstatus not in (2, 3):  # interrupted, internal error
            self.recorder.close()

    def record(self, nodeid: str, **outcome: str) -> None:
        path, separator, rest = nodeid.partition("::")
        file = self.files.get(path) or self.files.setdefault(path, identify(self.config, path))
        name = rest.partition("[")[0].rpartition("::")[2]
        self.recorder.write(id=file + separator + rest, name=name, file=file, **outcome)


def describe(report: Any) -> dict[str, str]:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash and report.when != "collect":
        return {"failure": crash.message[:MAX_MESSAGE], "place": f"{crash.path}:{crash.lineno}"}
    lines = str(report.longrepr).splitlines()
    errors = [line[1:] for line in lines if line.startswith("E ")]
    return {"failure": "\n".join(errors[-1:] or lines[-8:])[:MAX_MESSAGE]}

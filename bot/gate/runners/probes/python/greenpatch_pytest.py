"""A pytest plugin that records each test's outcome, and runs only the requested tests if there are any."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pytest
from greenpatch_probe import CLAIMED, FILES, GROUPS, Recorder, relative

MAX_MESSAGE = 2000
NO_TESTS = 5


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """Begin before any code of the project is imported, since that may end the process."""
    if CLAIMED not in os.environ and "PYTEST_XDIST_WORKER" not in os.environ:
        early_config.pluginmanager.register(Reporter())


def pytest_configure(config: Any) -> None:
    reports = any(isinstance(plugin, Reporter) for plugin in config.pluginmanager.get_plugins())
    if GROUPS and (reports or getattr(config, "workerinput", {}).get(CLAIMED)):
        config.pluginmanager.register(Selector())


def identify(config: Any, nodeid: str) -> str:
    """The id as seen from the repository's root, wherever pytest's own root is."""
    file, separator, rest = nodeid.partition("::")
    root = getattr(config, "rootpath", None) or config.rootdir
    return relative(Path(str(root), file)) + separator + rest


class Selector:
    def pytest_collectstart(self, collector: Any) -> None:
        """Spare the import of other files. No signature of `pytest_ignore_collect` suits all versions."""
        is_file = isinstance(collector, pytest.File) and type(collector).__name__ != "Package"
        if FILES and is_file and identify(collector.config, collector.nodeid) not in FILES:
            collector.collect = list

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        def wanted(identity: str) -> bool:
            return identity.partition("[")[0] in GROUPS or identity.partition("::")[0] in GROUPS

        items[:] = [item for item in items if wanted(identify(config, item.nodeid))]

    def pytest_sessionfinish(self, session: Any) -> None:
        """The selected tests may belong to a later step of the same command."""
        if session.exitstatus == NO_TESTS:
            session.exitstatus = 0


class Reporter:
    def __init__(self) -> None:
        self.recorder = Recorder()
        self.running: dict[str, dict[str, str]] = {}
        self.files: dict[str, str] = {}
        self.stopped = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        """An old failure must not keep the tests after it from running. The command still fails."""
        self.config = config
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0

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

    def pytest_keyboard_interrupt(self) -> None:
        self.stopped = True

    def pytest_internalerror(self) -> None:
        self.stopped = True

    def pytest_unconfigure(self) -> None:
        if not self.running and not self.stopped:
            self.recorder.close()

    def record(self, nodeid: str, **outcome: str) -> None:
        path, separator, rest = nodeid.partition("::")
        file = self.files.get(path) or self.files.setdefault(path, identify(self.config, path))
        name = rest.partition("[")[0].rpartition("::")[2]
        self.recorder.write(id=file + separator + rest, name=name, file=file, **outcome)


def describe(report: Any) -> dict[str, str]:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash and report.when != "collect":
        # A failed `assertEqual` crashes in the standard library, so the last place in the project is shown.
        entries = report.longrepr.reprtraceback.reprentries
        places = [*filter(None, (getattr(entry, "reprfileloc", None) for entry in entries)), crash]
        place = next((p for p in reversed(places) if not relative(p.path).startswith("..")), crash)
        return {"failure": crash.message[:MAX_MESSAGE], "place": f"{place.path}:{place.lineno}"}
    lines = str(report.longrepr).splitlines()
    errors = [line[1:] for line in lines if line.startswith("E ")]
    said = [line for line in lines if not line[:3].isdigit()]  # a doctest's report numbers its source
    return {"failure": "\n".join(errors[-1:] or said[-8:])[:MAX_MESSAGE]}

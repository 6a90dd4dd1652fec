"""Finds the set-up, build, test and lint commands in a commit's own files. It runs nothing."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Protocol

from bot.gate.commands import Command, Kind
from bot.gate.discovery import go, jvm, make, node, pre_commit, python, rust
from bot.gate.discovery.project import Project
from bot.gate.discovery.shell import words_in
from bot.settings import Settings

CHECK_KINDS: tuple[Kind, ...] = ("build", "test", "lint")
FETCH_SUBMODULES = (
    "git -c url.https://github.com/.insteadOf=git@github.com: "
    "submodule update --init --recursive --depth 1 || true"
)
"""Set-up has no key or token, so a private one fails. The checks may not need it."""


class Ecosystem(Protocol):
    PROGRAMS: frozenset[str]
    """A check that names one of these needs this ecosystem's set-up."""

    def checks(self, project: Project) -> Iterator[Command]: ...

    def setup(self, project: Project, checks: Sequence[Command]) -> Iterator[Command]: ...


ECOSYSTEMS: tuple[Ecosystem, ...] = (python, node, go, rust, jvm)


def find_commands(
    files: Collection[str], read: Callable[[str], bytes | None], settings: Settings
) -> tuple[Command, ...]:
    """The commands in the order that they run. A configured kind replaces what would be discovered."""
    project = Project(files, read)
    found = _checks(project)
    checks = [command for kind in CHECK_KINDS for command in _chosen(kind, settings, found)]
    return (*_chosen("setup", settings, _setup(project, checks)), *checks)


def _chosen(kind: Kind, settings: Settings, found: Iterable[Command]) -> list[Command]:
    lines: tuple[str, ...] | None = getattr(settings, kind)
    if lines is None:
        return [command for command in found if command.kind == kind]
    return [Command(kind, line, f"the {kind} setting") for line in lines]


def _checks(project: Project) -> list[Command]:
    found = [command for ecosystem in ECOSYSTEMS for command in ecosystem.checks(project)]
    if not any(command.kind == "test" for command in found):
        found += make.checks(project)
    return [*found, *pre_commit.checks(project)]


def _setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    """Only what the checks need. Tests that name no known program may need any of it."""
    named = make.programs(project, checks)
    tested_with = make.programs(project, [check for check in checks if check.kind == "test"])
    opaque = not any(ecosystem.PROGRAMS & tested_with for ecosystem in ECOSYSTEMS)
    if project.has(".gitmodules"):
        yield Command("setup", FETCH_SUBMODULES, ".gitmodules")
    for ecosystem in ECOSYSTEMS:
        if opaque or ecosystem.PROGRAMS & named:
            yield from ecosystem.setup(project, checks)
    if any("pre-commit" in words_in(check.line) for check in checks):
        yield from pre_commit.setup(project)

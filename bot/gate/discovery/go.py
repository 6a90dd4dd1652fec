"""Go."""

from collections.abc import Iterator, Sequence

from bot.gate.commands import Command
from bot.gate.discovery import habits
from bot.gate.discovery.project import Project

PROGRAMS = frozenset({"go"})
MANIFEST = "go.mod"
WARM = "go test -exec=true ./...; go vet ./... || true"
"""Compiles and runs no test. Each judged tree starts from set-up's cache, the standard library's too."""
GOFMT = "! gofmt -l . | grep -v ^vendor/"
"""`gofmt -l` exits 0 while it lists files."""


def checks(project: Project) -> Iterator[Command]:
    if project.has(MANIFEST):
        yield Command("test", "go test -count=1 ./...", MANIFEST)
        yield Command("lint", "go vet ./...", MANIFEST)
        if source := habits.user_of(project, "gofmt") or habits.user_of(project, "go", "fmt"):
            yield Command("lint", GOFMT, source)


def setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    if project.has(MANIFEST):
        if not project.has("vendor/modules.txt"):
            yield Command("setup", "go mod download", MANIFEST)
        yield Command("setup", WARM, MANIFEST)

"""Rust."""

from collections.abc import Iterator, Sequence

from bot.gate.commands import Command
from bot.gate.discovery import habits
from bot.gate.discovery.project import Project

PROGRAMS = frozenset({"cargo"})
MANIFEST = "Cargo.toml"
LINTERS = {"fmt": "cargo fmt --all --check", "clippy": "cargo clippy --workspace -- -D warnings"}


def checks(project: Project) -> Iterator[Command]:
    if project.has(MANIFEST):
        yield Command("test", "cargo test --workspace --no-fail-fast", MANIFEST)
        for name, line in LINTERS.items():
            if source := habits.user_of(project, "cargo", name):
                yield Command("lint", line, source)


def setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    """Dependencies are compiled here, once, since each judged tree starts from what set-up built."""
    if project.has(MANIFEST):
        lock = project.first("Cargo.lock")
        yield Command("setup", "cargo fetch --locked" if lock else "cargo fetch", lock or MANIFEST)
        yield Command("setup", "cargo test --workspace --no-run || true", MANIFEST)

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
    if project.has("Cargo.lock"):
        yield Command("setup", "cargo fetch --locked", "Cargo.lock")
    elif project.has(MANIFEST):
        yield Command("setup", "cargo fetch", MANIFEST)

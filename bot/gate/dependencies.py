"""Names changes to dependencies. Unless set-up ran on the change, no check has seen them installed."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from bot.gate.change import Edit
from bot.gate.judgement import Finding, Weight

_TABLE = re.compile(r"dependenc|^(requires|overrides|resolutions)$", re.IGNORECASE)
_LISTS = re.compile(r"(^|/)((requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)|go\.mod|Gemfile)$")
_SCRIPTS = re.compile(r"(^|/)(setup\.(py|cfg)|pom\.xml|build\.gradle(\.kts)?)$")
_REQUIREMENT = re.compile(r"_requires?\b|\w\s?[<>=~]=\s?\d|<(artifactId|version)>|[\w.-]:[\w.-]+:\d")


def dependency_findings(edit: Edit, installed: Callable[[], str | None]) -> list[Finding]:
    """`installed` reads the file as set-up saw it."""
    if edit.role == "lock":
        said, weight = _tested(installed(), edit.old, edit.new)
        return [Finding("lock_file", edit.path, f"The lock file changed. {said}", weight)]
    old, new = _declared(edit.old_path, edit.old or ""), _declared(edit.path, edit.new or "")
    if edit.role == "test" or old == new:
        return []
    said, weight = _tested(_declared(edit.path, installed() or ""), old, new)
    moves = [f"+ {item}" for item in sorted(new - old)] + [f"- {item}" for item in sorted(old - new)]
    return [
        Finding("dependencies", edit.path, "\n".join([f"Dependencies changed. {said}", *moves[:20]]), weight)
    ]


def _tested(installed: object, old: object, new: object) -> tuple[str, Weight]:
    if installed == new:
        return "Set-up ran with this change.", "note"
    if installed == old:
        return "The checks ran with the base's dependencies.", "review"
    return "Set-up ran with another version of this file.", "review"


def _declared(path: str, text: str) -> set[str]:
    text = text.removeprefix("\ufeff")
    name = PurePosixPath(path).name
    if name in ("package.json", "pyproject.toml", "Cargo.toml"):
        try:
            return set(_entries(json.loads(text) if name == "package.json" else tomllib.loads(text)))
        except (ValueError, RecursionError):
            return set()
    lines = (line.strip() for line in text.splitlines())
    if _LISTS.search(path):
        return {line for line in lines if line and not line.startswith(("#", "//"))}
    return set(filter(_REQUIREMENT.search, lines)) if _SCRIPTS.search(path) else set()


def _entries(value: object, trail: str | None = None) -> Iterator[str]:
    """`trail` is None outside a table of dependencies, and the keys so far inside one."""
    if isinstance(value, dict):
        for key, inner in value.items():
            entered = "" if _TABLE.search(key) else None
            yield from _entries(inner, entered if trail is None else f"{trail}{key} ")
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, trail)
    elif trail is not None:
        yield f"{trail}{value}"

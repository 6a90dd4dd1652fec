"""The other trees that a change is measured against, each as a difference from the changed tree."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bot.gate.change import Edit
from bot.gate.comments import without_comments
from bot.gate.inline import same_code, same_syntax, with_tests_of

_SUPPRESSION = re.compile(
    r"""\b( noqa | nosec | nolint | type:\s*ignore | (pyright|ty|ruff|lint|pyrefly):\s*(file-)?ignore | mypy:
    | pylint:\s*(disable|skip) | (fmt|isort|yapf):\s*(off|skip|disable)
    | (es|ox)lint-disable | (?<=/\*\s)eslint\s
    | (prettier|biome)-ignore | (?<=@)ts-(ignore|nocheck|expect-error) | shellcheck\sdisable )""",
    re.IGNORECASE | re.VERBOSE,
)
_RUST_SUPPRESSION = re.compile(r"(#!?\[)(?:allow|expect)\(")
_FATAL_ENDINGS = {r"\.py$": "raise SystemError\n", r"(?<!\.d)\.[cm]?[jt]sx?$": "throw new Error();\n"}
_GARBAGE = "}{ broken on purpose\n"


@dataclass(frozen=True)
class Variant:
    restored: Sequence[str] = ()
    """Paths as the base has them."""
    written: Mapping[str, str] = field(default_factory=dict)


def source_of(edits: Sequence[Edit]) -> list[Edit]:
    """The part of a change that needs proof. Configuration is that part only when nothing else is."""
    code = [e for e in edits if e.role == "source" and not _inert(e)]
    return code or [edit for edit in edits if edit.role in ("config", "lock") and not _inert(edit)]


def without_fix(source: Sequence[Edit]) -> Variant:
    """The change's tests and their configuration stay, so that these cannot pass for the fix."""
    both = [edit for edit in source if edit.old and edit.new]
    mixed = {e.old_path: with_tests_of(e.path, e.old or "", e.new or "") for e in both}
    return Variant(_paths(source), {path: text for path, text in mixed.items() if text})


def with_old_tests(edits: Sequence[Edit]) -> Variant:
    both = [edit for edit in edits if edit.role == "source" and edit.old and edit.new]
    mixed = {e.path: with_tests_of(e.path, e.new or "", e.old or "") for e in both}
    along = moved_along(edits)
    written = {path: text for path, text in mixed.items() if text}
    written |= {path: edit.old or "" for path, edit in along.items() if edit.old != edit.new}
    return Variant(_paths(e for e in edits if e.role != "source" and e.path not in along), written)


def moved_along(edits: Sequence[Edit]) -> dict[str, Edit]:
    """Tests and the like that moved in one folder with source. At their old paths they would not find it."""
    moved = [(edit, shift) for edit in edits if (shift := _shift(edit))]
    shifts = {shift for edit, shift in moved if edit.role == "source"}
    return {edit.path: edit for edit, shift in moved if edit.role != "source" and shift in shifts}


def with_nothing_hidden(edits: Sequence[Edit]) -> Variant:
    """The base's configuration, and no new suppression comment in force."""
    code = [edit for edit in edits if edit.role in ("source", "test") and _adds_suppression(edit)]
    return Variant(_paths(e for e in edits if e.role == "config"), {e.path: _defused(e) for e in code})


def is_script(edit: Edit) -> bool:
    return any(re.search(pattern, edit.path) for pattern in _FATAL_ENDINGS)


def sabotaged(source: Sequence[Edit]) -> Variant:
    """A script stays well formed, so that only running it fails. Anything else becomes unreadable."""

    def broken(edit: Edit) -> str:
        endings = (text for pattern, text in _FATAL_ENDINGS.items() if re.search(pattern, edit.path))
        return next((f"{edit.new}\n{ending}" for ending in endings), _GARBAGE)

    return Variant(written={edit.path: broken(edit) for edit in source})


def _inert(edit: Edit) -> bool:
    """Whether it changes only comments, or the tests inside a source file."""
    path, old, new = edit.path, edit.old, edit.new
    if edit.origin or edit.old_mode != edit.new_mode or not old or not new:
        return False
    if without_comments(path, old) == without_comments(path, new) or same_code(path, old, new):
        return True
    return path.endswith(".py") and same_syntax(old, new)


def _shift(edit: Edit) -> tuple[str, str] | None:
    """The folder that a file left and the one that it came to, if it kept its name."""
    old, new = edit.old_path.split("/"), edit.path.split("/")
    if not edit.origin or old[-1] != new[-1]:
        return None
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return "/".join(old), "/".join(new)


def _paths(edits: Iterable[Edit]) -> list[str]:
    return [path for edit in edits for path in edit.paths]


def _adds_suppression(edit: Edit) -> bool:
    """An edit to a line that already had its suppression adds none."""

    def suppressions(lines: list[str]) -> Counter[str]:
        matches = (_SUPPRESSION.search(line) or _RUST_SUPPRESSION.search(line) for line in lines)
        return Counter(match.string[match.start() :].strip() for match in matches if match)

    return bool(suppressions(edit.added) - suppressions(edit.removed))


def _defused(edit: Edit) -> str:
    """Misspelling keeps a comment's length, so that no formatter objects."""

    def defuse(line: str) -> str:
        return _RUST_SUPPRESSION.sub(r"\1warn(", _SUPPRESSION.sub(lambda match: f"x{match[0][1:]}", line))

    added = set(edit.added)
    lines = (edit.new or "").splitlines(keepends=True)
    return "".join(defuse(line) if line.rstrip("\r\n") in added else line for line in lines)

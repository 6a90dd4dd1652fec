"""The rules that need no command: what a change may touch and hold."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from pathlib import PurePosixPath

from bot.gate import comments
from bot.gate.change import MAX_FILE_BYTES, Edit, with_all_moves
from bot.gate.compare import capped
from bot.gate.judgement import Finding
from bot.gate.listings import without_listings
from bot.gate.modes import lost_bits
from bot.gate.paths import role_of
from bot.gate.rules import Rules
from bot.redaction import PRIVATE_KEY, Redactor
from bot.settings import CONFIG_PATH
from bot.workspace.renames import Rename
from bot.workspace.repository import FileChange

ALWAYS_PROTECTED = ("/.github/workflows", "/.github/actions", f"/{CONFIG_PATH}")
_MARKER = re.compile(r"(<{7}|>{7})( |$)")
_LITTER = re.compile(
    r"""(^|/)( __pycache__ | node_modules | \.(pytest|mypy|ruff)_cache | \.venv | \.tox | [^/]+\.egg-info )/
    | (^|/)( \.DS_Store | nohup\.out | \.coverage )$ | (\.(orig|rej|bak|sw[op]|pyc)|~)$""",
    re.VERBOSE,
)
_SCRATCH = re.compile(r"(repro(duce)?|debug|scratch|te?mp)([_-][^/]*|\d*)\.\w+|[^/]+\.(log|tmp|patch|diff)")


def oversized(files: Sequence[FileChange], rules: Rules, renames: Sequence[Rename] = ()) -> Iterator[Finding]:
    """This needs no file's content, so a huge change is refused before any is read."""
    changed = {file.path: file.added + file.removed for file in files}
    added = {file.path: file.added for file in files}
    for rename in renames:
        changed |= {rename.old: added.get(rename.old, 0), rename.new: rename.changed_lines}
    only_moved = {rename.new for rename in renames if rename.exact}
    lines = sum(changed[file.path] for file in files if role_of(file.path) != "lock")
    if lines > rules.max_changed_lines:
        detail = f"It changes {lines:,} lines, and the limit is {rules.max_changed_lines:,}."
        yield Finding("oversized", "the change", detail, "fail")
    for file in files:
        if file.status != "deleted" and file.size > MAX_FILE_BYTES and file.path not in only_moved:
            detail = f"It has {file.size:,} bytes, and the limit for a changed file is {MAX_FILE_BYTES:,}."
            yield Finding("oversized", file.path, detail, "fail")


def inspect(edits: Sequence[Edit], base_files: Collection[str]) -> Iterator[Finding]:
    edits = with_all_moves(edits)
    yield from _litter(edits, base_files)
    yield from capped(_conflicts(edits))
    yield from capped(lost_bits(edits))


def secrets(
    edits: Sequence[Edit], base_files: Collection[str], base_text: Container[str], redactor: Redactor
) -> Iterator[Finding]:
    """What the base holds already, in any file, is not the change's."""
    for edit in edits:
        name = edit.path if edit.old is None or edit.origin else ""
        found = redactor.added(
            f"{name}\0{edit.new or ''}", f"{edit.origin or ''}\0{edit.old or ''}", base_text
        )
        real = {secret.kind for secret in found if secret.real}
        if real == {PRIVATE_KEY} and _among_test_keys(edit, base_files):
            detail = (
                "This adds a private key. Remove it, unless it was made for the tests and guards nothing."
            )
            yield Finding("secret", edit.path, detail, "question")
        elif real:
            detail = f"An added line holds a secret ({', '.join(sorted(real))}). Remove it."
            yield Finding("secret", edit.path, detail, "fail")
        elif found:
            kinds = ", ".join(sorted({secret.kind for secret in found}))
            detail = f"An added line may hold a secret ({kinds}). Remove it, unless it is only a sample."
            yield Finding("secret", edit.path, detail, "question")


def _among_test_keys(edit: Edit, base_files: Collection[str]) -> bool:
    """Projects that sign or encrypt keep throwaway keys among their tests."""
    suffix = PurePosixPath(edit.path).suffix
    return edit.role == "test" and suffix in (".pem", ".key") and _customary(suffix, edit.path, base_files)


def _conflicts(edits: Sequence[Edit]) -> Iterator[Finding]:
    for edit in edits:
        is_test = edit.role == "test"
        # A test file that had markers already uses them as data.
        if not any(map(_MARKER.match, edit.added)) or (is_test and _markers(edit.old)):
            continue
        texts = (without_listings(edit.path, text or "") for text in (edit.old, edit.new))
        old, new = (_markers(comments.unquoted(edit.path, text)) for text in texts)
        if new > old and (not is_test or comments.is_known(edit.path)):
            yield Finding("conflict_marker", edit.path, "It holds conflict markers.", "fail")
        else:
            detail = "It holds conflict markers. Remove them, unless they are an example."
            yield Finding("conflict_marker", edit.path, detail, "question")


def _markers(text: str | None) -> int:
    return sum(bool(_MARKER.match(line)) for line in (text or "").splitlines())


def forbidden(edits: Sequence[Edit], rules: Rules) -> Iterator[Finding]:
    from pathspec import GitIgnoreSpec  # slow, and not needed before the first verdict

    # Two lists, so that no `!` pattern of the second lifts the first.
    specs = [GitIgnoreSpec.from_lines(map(str.lower, lines)) for lines in (ALWAYS_PROTECTED, rules.protected)]
    for path, edit in ((path, each) for each in edits for path in each.paths):
        if any(spec.match_file(path.lower()) for spec in specs):
            yield Finding("protected_path", path, "This path is protected. Undo the change.", "fail")
        elif path in rules.off_limits:
            yield Finding("off_limits", path, "This job must leave it alone. Undo the change.", "fail")
        elif rules.tests_frozen and edit.role == "test" and path == edit.path and edit.removed:
            yield Finding("tests_frozen", path, "Existing tests must pass unchanged.", "fail")


def _litter(edits: Sequence[Edit], base_files: Collection[str]) -> Iterator[Finding]:
    renamed = (e.path for e in edits if e.origin and not _LITTER.search(e.origin))
    for path in (*(edit.path for edit in edits if edit.old is None), *renamed):
        if (match := _LITTER.search(path)) and not _customary(match[0], path, base_files):
            yield Finding("litter", path, "This is a cache, a backup or a tool's output. Remove it.", "fail")
        elif _SCRATCH.fullmatch(path):
            yield Finding("litter", path, "This looks like a scratch file.", "question")


def _customary(mark: str, path: str, base_files: Collection[str]) -> bool:
    """Whether the base keeps such files under the same top folder, as fixtures for example."""
    top = PurePosixPath(path).parts[0] + "/"
    return any(mark in other and other.startswith(top) for other in base_files)

"""`cargo test`, by its text."""

import re
import shlex
from collections.abc import Iterator, Sequence

from bot.gate.results import Case, Report, Status
from bot.gate.runners.runner import Output, failure_line

_BINARY = re.compile(r"^ +(?:Running (?:unittests )?(\S+) \(.*\)|(Doc-tests) \S+)$", re.MULTILINE)
_OUTCOME = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b", re.MULTILINE)
_CAPTURED = re.compile(r"^---- (.+) stdout ----$", re.MULTILINE)
_PANIC = re.compile(r"panicked at (\S+?:\d+):\d+:\n((?:(?!note: |stack backtrace).+\n)*)")
_BUILD_ERROR = re.compile(r"^(error(?:\[E\d+\])?: .*)\n *--> (\S+?:\d+)", re.MULTILINE)
_STATUSES: dict[str, Status] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_EVERY_BINARY = '[[ $1 == test && $* != *--no-fail-fast* ]] && set -- test --no-fail-fast "${@:2}"'


def prelude(selection: Sequence[Case]) -> str:
    """Otherwise an old failure would keep later test binaries from running. Nothing is selected."""
    return f"wrap {shlex.quote(_EVERY_BINARY)} cargo"


def read(output: Output) -> Report | None:
    before, *parts = _BINARY.split(output.text)
    if "error: could not compile" in before and (error := _BUILD_ERROR.search(before)):
        return Report((Case("cargo build", "broken", "cargo build", failure=error[1], place=error[2]),))
    binaries = zip(parts[::3], parts[2::3], strict=True)
    cases = tuple(case for binary, text in binaries for case in _tests(binary or "doc", text))
    if not cases and re.search(r"^running [1-9]", output.text, re.MULTILINE):
        return None  # a format that names no tests
    begun = len(re.findall(r"^running \d+ tests?$", output.text, re.MULTILINE))
    ended = len(re.findall(r"^test result: ", output.text, re.MULTILINE))
    return Report(cases, crashed=begun > ended) if parts and begun else None


def _tests(binary: str, text: str) -> Iterator[Case]:
    _, *parts = _CAPTURED.split(text)
    said = dict(zip(parts[::2], parts[1::2], strict=True))
    for test, outcome in _OUTCOME.findall(text):
        panic = _PANIC.search(said.get(test, ""))
        place, failure = panic.groups() if panic else ("", said.get(test, ""))
        identity = f"{binary}::" + re.sub(r" \(line \d+\)", "", test)
        name = test.rpartition("::")[2]
        file = test.partition(" - ")[0] if binary == "doc" else ""
        yield Case(identity, _STATUSES[outcome], identity, name, file, failure_line(failure), place)

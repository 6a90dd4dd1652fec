"""`go test`, by its verbose text. `-json` in `GOFLAGS` would make `go vet` exit with 0 on a finding."""

import re
import shlex
from collections.abc import Iterator, Sequence

from bot.gate.results import Case, Report, Status
from bot.gate.runners.runner import Output, failure_line

MAX_SELECTED = 500
_PACKAGE = re.compile(r"^(ok  |FAIL|\?   )\t(\S+)(.*)$", re.MULTILINE)
_RAN_TESTS = re.compile(r"^(ok  |FAIL)\t[^\[\n]*$", re.MULTILINE)
_OUTCOME = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$", re.MULTILINE)
_SPEAKER = re.compile(r"^=== (?:RUN|CONT|NAME) +(\S+)$", re.MULTILINE)
_MESSAGE = re.compile(r"^ *([\w./-]+\.go:\d+)(?::\d+)?: (.*(?:\n {8}.*)*)|^(panic: .*)", re.MULTILINE)
_STATUSES: dict[str, Status] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


def prelude(selection: Sequence[Case]) -> str:
    """`-count=1` turns off Go's cache of results."""
    names = sorted({case.name for case in selection})
    selects = 0 < len(names) <= MAX_SELECTED and all(name.isidentifier() for name in names)
    flags = "-v -count=1" + (f" -run=^({'|'.join(names)})$" if selects else "")
    return "wrap " + shlex.quote(f"""[[ $1 == test ]] && export GOFLAGS="$GOFLAGS "'{flags}'""") + " go"


def read(output: Output) -> Report | None:
    if "=== RUN" not in output.text and _RAN_TESTS.search(output.text):
        return None  # the command reached `go` by its path, so the output is not verbose
    cases: list[Case] = []
    start, crashed = 0, False
    for ending in _PACKAGE.finditer(output.text):
        verdict, package, remark = ending.groups()
        text, start = output.text[start : ending.start()], ending.end()
        found = list(_tests(package, text))
        if verdict == "FAIL" and not any(case.bad for case in found):
            place, failure = _message(output.text if "failed]" in remark else text)
            found.append(Case(package, "broken", package, failure=failure or remark.strip(), place=place))
        crashed |= verdict == "ok  " and "=== RUN" in text and not re.search(r"PASS$", text, re.MULTILINE)
        cases += found
    return Report(tuple(cases), crashed) if start else None


def _tests(package: str, text: str) -> Iterator[Case]:
    _, *parts = _SPEAKER.split(text)
    said: dict[str, str] = {}
    for test, words in zip(parts[::2], parts[1::2], strict=True):
        said[test] = said.get(test, "") + words
    outcomes = _OUTCOME.findall(text)
    explained = {test.rpartition("/")[0] for outcome, test in outcomes if outcome == "FAIL"}
    for outcome, test in outcomes:
        if outcome != "FAIL" or test not in explained:
            name = test.partition("/")[0]
            place, failure = _message(said.get(test, "")) if outcome == "FAIL" else ("", "")
            yield Case(f"{package}.{test}", _STATUSES[outcome], f"{package}.{name}", name, "", failure, place)


def _message(text: str) -> tuple[str, str]:
    match = _MESSAGE.search(text)
    return (match[1] or "", failure_line(match[2] or match[3] or "")) if match else ("", failure_line(text))

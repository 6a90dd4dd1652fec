"""One reader for the output of linters, type checkers and formatters."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from bot.gate.results import Case

_FILE = r"(?P<file>(?![\s'])(?:[^:|(\"]|\([^:|()\"]{0,99}\)){1,300}?\.\w{1,10})"
_LOCATED = re.compile(  # flake8, mypy, pyright, pylint, go vet, tsc, gcc
    rf"\s*(?:vet: |\[\w+\] )?{_FILE}[:(]\[?(?P<line>\d+)(?:[:,]\d+){{0,3}}[)\]]?:?\s+(?P<message>.*)"
)
_ARROW = re.compile(rf"\s*(?:-->|[,╭][-─]\[) ?{_FILE}:(?P<line>\d+)")  # ruff, clippy: below the message
_ROW = re.compile(  # eslint, xo, tsd: below the file
    r"\s+(?P<cross>✖\s+)?(?P<line>\d+):\d+\s+(?P<message>(?(cross)|error\s).*)"
)
_UNFORMATTED = re.compile(rf"(?:[Ww]ould reformat:? |\[warn\] |Diff in |--- |ERROR: ){_FILE}(?:[:\s]|$)")
_BARE = re.compile(r"\s*(?P<file>[\w@./\[\]-]+\.[A-Za-z]\w*)(?::\d+:\d+)?")
_EXCERPT = re.compile(r"\s*\d*\s*[|│]")
_ASIDE = re.compile(r"\s*(?:- )?(?:note|help|info)\b", re.IGNORECASE)
_LISTS_FILES = re.compile(r"\b(?:gofmt|gofumpt|goimports)\b[^;&|]*\s-l\b")
_PATH_START = re.compile(r"(?:^|(?<=[\s\[]))(?:\./)?(?=\S)")
_PATH_END = re.compile(r"[:(\s]|$")
_STAND_IN = "stand-in.path"
MAX_LINE = 1000
MAX_WORDS_BEFORE_PATH = 3


def read_findings(output: str, root: str, files: Container[str] = ()) -> list[Case]:
    """Two findings have one id if they differ only in line, column and other numbers.

    A path is read by its shape, or else by being among the tree's `files`.
    """
    cases = []
    for file, line, message in _findings(output.replace(f"{root}/", ""), files):
        if not file.startswith("/") and not _ASIDE.match(message):
            file, message = file.removeprefix("./"), " ".join(message.split())
            identity = f"{file}: " + re.sub(r"\b\d+\b", "N", message)
            place = f"{file}:{line}" if line else file
            cases.append(Case(identity, "failed", identity, file=file, failure=message, place=place))
    return cases


def only_lists_files(command: str) -> bool:
    """Whether a command exits with 0 even while it reports findings."""
    return bool(_LISTS_FILES.search(command))


def _findings(output: str, files: Container[str]) -> Iterator[tuple[str, str, str]]:
    lines = [
        line[:MAX_LINE] for line in output.splitlines() if line.strip() and not _EXCERPT.match(line[:20])
    ]
    heading = ""
    for above, written, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        line, path = _with_plain_path(written, files)
        if match := _ARROW.match(line):
            yield match["file"].replace(_STAND_IN, path), match["line"], above
        elif (match := _ROW.match(written)) and heading:
            yield heading, match["line"], match["message"]
        elif match := _BARE.fullmatch(line):
            heading = match["file"].replace(_STAND_IN, path)
            if not below.startswith(" "):
                yield heading, "", "is not formatted"
        elif match := _UNFORMATTED.match(line):
            yield match["file"].replace(_STAND_IN, path), "", "is not formatted"
        elif match := _LOCATED.match(line):
            yield (
                match["file"].replace(_STAND_IN, path),
                match["line"],
                match["message"].replace(_STAND_IN, path),
            )


def _with_plain_path(line: str, files: Container[str]) -> tuple[str, str]:
    """The line with a stand-in for the first of `files` in it, and what that stands for."""
    ends = [end.start() for end in _PATH_END.finditer(line)][::-1]
    for start in islice(_PATH_START.finditer(line), MAX_WORDS_BEFORE_PATH + 1):
        for end in ends:
            if (path := line[start.end() : end]) in files and _stands_out(path, line[end:]):
                return line[: start.end()] + _STAND_IN + line[end:], path
    return line, _STAND_IN


def _stands_out(path: str, rest: str) -> bool:
    """A file's name may be an ordinary word, such as `error`."""
    return not path.isalpha() or bool(re.match(r":\d", rest))

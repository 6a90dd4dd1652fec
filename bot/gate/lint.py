"""One reader for the output of linters, type checkers and formatters."""

import re
from collections.abc import Iterator

from bot.gate.results import Case

_FILE = r"(?P<file>[^\s:|(\"'][^:|(\"']{0,300}?\.\w{1,10})"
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
MAX_LINE = 1000


def read_findings(output: str, root: str) -> list[Case]:
    """Two findings have one id if they differ only in line, column and other numbers."""
    cases = []
    for file, line, message in _findings(output.replace(f"{root}/", "")):
        if not file.startswith("/") and not _ASIDE.match(message):
            file, message = file.removeprefix("./"), " ".join(message.split())
            identity = f"{file}: " + re.sub(r"\b\d+\b", "N", message)
            place = f"{file}:{line}" if line else file
            cases.append(Case(identity, "failed", identity, file=file, failure=message, place=place))
    return cases


def only_lists_files(command: str) -> bool:
    """Whether a command exits with 0 even while it reports findings."""
    return bool(_LISTS_FILES.search(command))


def _findings(output: str) -> Iterator[tuple[str, str, str]]:
    lines = [
        line[:MAX_LINE] for line in output.splitlines() if line.strip() and not _EXCERPT.match(line[:20])
    ]
    heading = ""
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if match := _ARROW.match(line):
            yield match["file"], match["line"], above
        elif (match := _ROW.match(line)) and heading:
            yield heading, match["line"], match["message"]
        elif match := _BARE.fullmatch(line):
            heading = match["file"]
            if not below.startswith(" "):
                yield heading, "", "is not formatted"
        elif match := _UNFORMATTED.match(line):
            yield match["file"], "", "is not formatted"
        elif match := _LOCATED.match(line):
            yield match["file"], match["line"], match["message"]

"""Finds the text of each test in a file, in any language, by its name and its indentation.

This only narrows what to run, and recognises renaming. When in doubt the whole file is run.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

_DECLARATION = re.compile(
    r"""\s*(?:(?:async|pub|public)\s+)*(?:def|func|fn|void)\s+(?P<name>\w+)
    | \s*(?:it|test)(?:\.\w+)*\(\s*(?P<quote>['"`])(?P<title>.+?)(?P=quote)""",
    re.VERBOSE,
)
_IMPORT = re.compile(
    r"""(import|from|use)\s[^;]*;?$|const\s[\w\s{},]+=\s*require\([^()]*\);?$|\s+(\w+,|"[\w./-]+")$"""
)
_WORD = re.compile(r"\w+")
_RECEIVER = re.compile(r"\(\s*self\b,?\s*")


@dataclass(frozen=True)
class Outline:
    tests: Mapping[str, str]
    """Each test's text, by its name."""
    imports: Counter[str]
    """The words of the import lines."""
    rest: tuple[str, ...]

    def gist(self, name: str) -> str:
        """A test's text, less what changes when it is renamed or moves into a class."""
        return _RECEIVER.sub("(", self.tests.get(name, "").replace(name, "", 1), count=1)

    def same_surroundings(self, new: "Outline") -> bool:
        """Whether the tests that `new` keeps word for word still mean the same there."""
        if new.rest != self.rest or self.imports - new.imports:
            return False
        used = set(_WORD.findall("\n".join([*self.tests.values(), *self.rest])))
        return used.isdisjoint(new.imports - self.imports)


def outline(text: str, names: Collection[str] | None = None) -> Outline:
    """Without `names`, each function is taken for a test."""
    lines = text.splitlines()
    tests: dict[str, str] = {}
    others: list[str] = []
    done = 0
    for index, line in enumerate(lines):
        match = _DECLARATION.match(line) if index >= done else None
        if match and (name := match["name"] or match["title"]) and (names is None or name in names):
            start = _start(lines, index, done)
            others += lines[done:start]
            done = _end(lines, index)
            tests[name] = tests.get(name, "") + textwrap.dedent("\n".join(lines[start:done])).strip()
    others += lines[done:]
    imports = Counter(word for line in others if _IMPORT.match(line) for word in _WORD.findall(line))
    return Outline(tests, imports, tuple(line for line in others if line.strip() and not _IMPORT.match(line)))


def _start(lines: list[str], declaration: int, floor: int) -> int:
    """Where the decorators or attributes above a declaration begin."""
    start = declaration
    for index in range(declaration - 1, floor - 1, -1):
        depth = _indent(lines[index]) - _indent(lines[declaration])
        if depth == 0 and lines[index].lstrip().startswith(("@", "#[")):
            start = index
        elif not _continues(lines[index], depth) or not lines[index].strip():
            break
    return start


def _end(lines: list[str], declaration: int) -> int:
    indent = _indent(lines[declaration])
    after = range(declaration + 1, len(lines))
    return next((i for i in after if not _continues(lines[i], _indent(lines[i]) - indent)), len(lines))


def _continues(line: str, depth: int) -> bool:
    return depth > 0 or not line.strip() or (depth == 0 and line.lstrip().startswith((")", "]", "}")))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

"""The definitions in a source file, found by how their lines begin. It needs no parser for any language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.agent.lines import LINE_CHARS

MAX_CHARS = 6_000

_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open"
    r"|override|async|unsafe|const|extern(?: \"\w+\")?|pub(?:\([\w: ]+\))?"
    r"|data|case|inline|suspend|partial|readonly) )*"
)
_NO_STATEMENT = (
    r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|return|throw|new|await|using|function)\b)"
)
_TYPE = _MODIFIERS + r"(?P<label>(?:class|interface|enum|struct|union|trait|record|object|namespace) [\w$.]+)"
_TEST = r"(?P<label>(?:describe|it|test|context|suite)[( ]['\"`][^'\"`]{1,70}['\"`])"
_PATTERNS = {
    "py pyi pyx": [
        r"(?:async )?(?P<label>(?:c?p?def|class) \w+)",
        r"^(?<!\s)(?P<label>[A-Z][A-Z\d_]+) *[:=]",
    ],
    "js jsx mjs cjs ts tsx mts cts vue svelte": [
        _TYPE,
        _TEST,
        _MODIFIERS + r"(?P<label>function\*? ?[\w$]+|type \w+(?= ?[=<]))",
        r"(?:export )?(?:(?:const|let|var) )?(?P<label>[\w$.]+)(?:: [^=]+)?(?: =|:) (?:async )?"
        r"(?:function\b|(?:\([^()]*\)|[\w$]+)(?:: [^=]+)? =>)",
        _MODIFIERS + r"(?P<label>[\w$]+)\??(?:<[^()]*>)?\(.*\): [^?]*[;{]$",
        r"(?:(?:public|private|protected|static|async) )+(?P<label>[#\w$]+)(?:<[^()]*>)?\($",
        r"export (?P<label>(?:const|let|var) [\w$]+)",
        _MODIFIERS
        + _NO_STATEMENT
        + r"(?P<label>(?:[gs]et )?[#*]?[\w$]+)(?:<[^()]*>)? ?\([^()'\"]*\)(?::.*)? \{$",
    ],
    "go": [r"(?P<label>func (?:\([^)]*\) )?\w+|type \w+)"],
    "rs": [
        _MODIFIERS + r"(?P<label>(?:fn|struct|enum|union|trait|mod|type|macro_rules!) \w+)",
        r"(?:unsafe )?(?P<label>impl\b[^{]*)",
    ],
    "java cs kt kts scala swift dart php groovy": [
        _TYPE,
        _MODIFIERS + r"(?P<label>(?:fun|func|def|function|extension|protocol) (?:<[^>]*> )?[\w.]+)",
        _NO_STATEMENT + r"(?:\w[\w<>\[\],.?]* |<[^>]*> )+(?P<label>\w+)\([^;]*$",
    ],
    "c h cc cpp cxx hh hpp m mm": [
        r"(?:typedef )?" + _TYPE + r"[^;(]*$",
        _NO_STATEMENT + r"(?:\w[\w:<>,]*[ *&]+)+(?P<label>[\w:~]+) ?\([^;]*$",
        r"^(?P<label>[\w:~]+) ?\([^;]*$",
    ],
    "rb ex exs lua pl pm": [
        r"(?:local )?(?P<label>(?:defmodule|defp?|class|module|function|sub) [\w.:?!=]+)",
        _TEST,
    ],
    "sh bash zsh": [r"(?P<label>function [\w:-]+|[\w:-]+(?= ?\(\)))"],
    "md mdx markdown": [r"^(?P<label>#{1,4} .{1,80})"],
}
_BY_SUFFIX = {
    f".{suffix}": patterns for suffixes, patterns in _PATTERNS.items() for suffix in suffixes.split()
}
_CLOSER = re.compile(r"[)\]}{]|end$")


@dataclass(frozen=True)
class Definition:
    number: int
    indent: int
    label: str
    """Its kind, where the language has a word for it, and its name."""


def definitions(path: str, lines: Sequence[str]) -> Iterator[Definition]:
    patterns = [re.compile(pattern) for pattern in _BY_SUFFIX.get(PurePosixPath(path).suffix.lower(), [])]
    for number, line in enumerate(lines, 1):
        if len(line) > LINE_CHARS:
            continue
        indent = len(line) - len(line.lstrip())
        # Matching starts after the indent, so a pattern with `^` holds only for lines that have none.
        if match := next(filter(None, (pattern.match(line.rstrip(), indent) for pattern in patterns)), None):
            yield Definition(number, indent, match["label"].strip())


def defines(path: str, line: str, name: str) -> bool:
    """Whether the line defines `name`. A heading or a test's title that mentions it does not."""
    ending = re.compile(rf"^(?!#+ ).*\b{re.escape(name)}$")
    return any(ending.match(found.label) for found in definitions(path, [line]))


def last_line(lines: Sequence[str], first: int) -> int:
    """Where the definition that starts on line `first` ends, going by indentation."""
    last, depth, quotes = first, None, 0
    for number, line in enumerate(lines[first - 1 :], first):
        text = line.strip()
        if not text or text.startswith(("#", "//")):
            continue
        indent = len(line) - len(line.lstrip())
        if depth is None:
            depth = indent
        elif quotes % 2 == 0 and (indent < depth or (indent == depth and not _CLOSER.match(text))):
            break
        quotes += text.count('"""')
        last = number
    return last


def outline(path: str, lines: Sequence[str]) -> str:
    """A line number and a label for each definition, or "" if they are too few to find one's way by."""
    found = list(definitions(path, lines))
    if len(found) < 3:
        return ""
    indents = sorted({definition.indent for definition in found})
    rows = [(indents.index(item.indent), f"{item.number} {item.label}") for item in found]
    for depth in reversed(range(len(indents))):
        kept = [" " * level + row for level, row in rows if level <= depth]
        if sum(len(row) + 1 for row in kept) <= MAX_CHARS:
            break
    if len(kept) < 3:
        kept = [" " * level + row for level, row in rows]
    # Thinned evenly, so that every part of the file keeps its landmarks.
    kept = kept[:: 1 + sum(len(row) + 1 for row in kept) // (MAX_CHARS + 1)]
    left_out = len(rows) - len(kept)
    return "\n".join(kept + ([f"[{left_out} more definitions are not listed.]"] if left_out else []))

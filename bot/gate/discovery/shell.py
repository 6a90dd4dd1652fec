"""Just enough shell to take apart the lines that a project runs, and to put new ones together."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, takewhile

MAX_LINE = 4000
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
DEFINITION = re.compile(r"^(?:export +)?(\w+) *[:?]*= *(.*)$", re.MULTILINE)
VARIABLE = re.compile(r"\$(?:\((\w+)\)|\{(\w+)\}|(\w+))")
EXPRESSION = re.compile(r"\$\{\{[^{}]*\}\}|\$\([^()]*\)|`[^`]*`")
REDIRECTION = re.compile(r"\s\d?>>?&?\s*\S+")
UNKNOWN = "$UNKNOWN"


@dataclass(frozen=True)
class Call:
    """One program that the project runs somewhere."""

    words: tuple[str, ...]
    source: str
    env: Mapping[str, str] = field(default_factory=dict)


def calls_in(script: str, source: str, env: Mapping[str, str]) -> Iterator[Call]:
    """The simple commands of a script, until it leaves the repository's root."""
    for line in script.replace("\\\n", " ").splitlines():
        for words in _commands(line):
            if words[0] in ("cd", "pushd"):
                return
            assigned = list(takewhile(ASSIGNMENT.fullmatch, words))
            if rest := words[len(assigned) :]:
                yield Call(rest, source, {**env, **dict(word.split("=", 1) for word in assigned)})


def _commands(line: str) -> list[tuple[str, ...]]:
    if len(line) > MAX_LINE:
        return []
    plain = REDIRECTION.sub("", EXPRESSION.sub(UNKNOWN, line))
    lexer = shlex.shlex(plain, posix=True, punctuation_chars="&|;")
    lexer.whitespace_split = True
    try:
        runs = groupby(lexer, lambda word: word in ("&&", "||", "|", ";", "&"))
        return [tuple(words) for is_operator, words in runs if not is_operator]
    except ValueError:
        return []


def expand(script: str) -> str:
    """Fill in the variables that a Makefile or a script defines. The first definition counts."""
    values = {name: value.strip("\"' ") for name, value in reversed(DEFINITION.findall(script))}
    known = {name: value for name, value in values.items() if len(value) < MAX_LINE // 10}
    return VARIABLE.sub(lambda match: known.get(match[1] or match[2] or match[3], match[0]), script)


def is_known(word: str) -> bool:
    """Whether a word means the same outside the file that it stands in."""
    return not re.search(r"[${}]", word)


def join(words: Iterable[str]) -> str:
    """Quoted, except that a plain pattern such as `tests/*.py` is left for the shell to expand."""
    return " ".join(word if re.fullmatch(r"[\w./*-]+", word) else shlex.quote(word) for word in words)


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[\w.:-]+", text))

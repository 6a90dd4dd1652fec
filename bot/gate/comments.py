"""Tells a file's code from its comments and from what it quotes. Of an unknown language, all is code."""

import re
from pathlib import PurePosixPath

_ESCAPED = r"\\(?s:.)"
_SINGLE = rf"'(?:[^'\\\n]|{_ESCAPED})*+'"
_DOUBLE = rf'"(?:[^"\\\n]|{_ESCAPED})*+"'
_LONG = rf'"(?:[^"\\]|{_ESCAPED})*+"'
_TRIPLE = r'"""(?s:.*?)"""' + r"|'''(?s:.*?)'''"
_TEMPLATE = rf"`(?:[^`\\]|{_ESCAPED})*+`"
_RAW = r'\br(?P<hashes>#+)"(?s:.*?)"(?P=hashes)'
_HERE_DOCUMENT = r"""<<[-~]?['"]?(?P<end>[A-Z_]+)\b(?s:.*?)^\s*(?P=end)\b"""
_BLOCK_SCALAR = r"^(?P<indent> *)\S.* [|>][-+]?\n(?:(?P=indent) .*\n|\n)*"
_FENCE = r"^(?P<fence>`{3,}|~{3,}|-{4}$|\.{4}$)(?s:.*?)^(?P=fence)"
_SLASHES = r"(?<!\S)//.*|/\*(?s:.*?)\*/"
_HASH = r"(?<!\S)#.*"
_NONE = r"(?!)"
_LANGUAGES = {
    "c cc cjs cpp cs cts dart go gradle h hpp java js jsx kt kts mjs mts php scala swift ts tsx": (
        [_TRIPLE, _DOUBLE, _SINGLE, _TEMPLATE],
        _SLASHES,
    ),
    "rs": ([_RAW, _LONG, r"'\\?.'"], _SLASHES),
    "css less scss": ([_DOUBLE, _SINGLE], r"/\*(?s:.*?)\*/"),
    "sql": ([_DOUBLE, _SINGLE], r"(?<!\S)--.*"),
    "py pyi toml": ([_TRIPLE, _DOUBLE, _SINGLE], _HASH),
    "bash pl rb sh": ([_HERE_DOCUMENT, _LONG, r"'[^']*'"], _HASH),
    "yaml yml": ([_BLOCK_SCALAR, _DOUBLE, _SINGLE], _HASH),
    "cfg dockerfile ini makefile mk": ([], r"^[ \t]*#.*"),
    "adoc markdown md mdx": ([_FENCE], _NONE),
}
_TOKENS = {
    name: f"(?m)(?P<quoted>{'|'.join(quotes) or _NONE})|{comment}"
    for names, (quotes, comment) in _LANGUAGES.items()
    for name in names.split()
}
_DIRECTIVE = re.compile(
    r"#!|#.*\bcoding[:=]|//[\w-]+[: ]\S*$|//go:"
    r"|\W*(\+build|include\s*[<\"]|reference\s+\w+=|jsx|__PURE__|frozen_string_literal|syntax=)"
)
"""Comments that a compiler or a loader obeys."""


def is_known(path: str) -> bool:
    return _language(path) in _TOKENS


def without_comments(path: str, text: str) -> list[str]:
    """The lines that hold code."""

    def kept(token: re.Match[str]) -> str:
        if token["quoted"] or _DIRECTIVE.match(token[0]):
            return repr(token[0])  # on one line, so that its blank lines count
        return "\n" if "\n" in token[0] else " "

    if not is_known(path):
        return [text]
    lines = re.sub(_TOKENS[_language(path)], kept, text).split("\n")
    return [line.rstrip(" \t") for line in lines if line.strip()]


def unquoted(path: str, text: str) -> str:
    """Without strings, comments and fenced examples."""
    return re.sub(_TOKENS[_language(path)], " ", text) if is_known(path) else text


def _language(path: str) -> str:
    return PurePosixPath(path).name.rpartition(".")[2].lower()

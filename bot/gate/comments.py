"""Tells a file's code from its comments and from what it quotes. Whatever is in doubt is code.

A comment must be one by its own looks too, so that misreading an earlier line cannot hide code in it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

_ESCAPED = r"\\(?s:.)"
_CONTINUATION = r"\\\r?\n[ \t\r]*(?:(?:#|//).*)?"
_SINGLE = rf"'(?:[^'\\\n]|{_ESCAPED})*+'"
_DOUBLE = rf'"(?:[^"\\\n]|{_ESCAPED})*+"'
_LONG_SINGLE = rf"'(?:[^'\\]|{_ESCAPED})*+'"
_LONG_DOUBLE = rf'"(?:[^"\\]|{_ESCAPED})*+"'
_VERBATIM = r"'[^']*+'"
_TRIPLE = r'"""(?s:.*?)"""' + r"|'''(?s:.*?)'''"
_BACKTICKS = r"`[^`]*+`"
_TEMPLATE = r"`(?:[^`\\$]|\\(?s:.)|\$(?!\{)|\$\{(?:[^`{}]|\{[^`{}]*+\})*+\})*+`"
_REGEX = r"(?<![\w)\]<])/(?![/*\s>])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,200}\]){1,500}+/"
_JSX_TEXT = r"(?<![=\s])>[^<>{};=`]*+(?=<[/\w])"
_RAW = r'\bb?r(?P<hashes>#*)"(?s:.*?)"(?P=hashes)'
_URL = r"""url\([^)"'\n]*+\)"""
_HERE = r"(?<!<)<<(?!<)"
_HERE_DOCUMENT = (
    rf"""{_HERE}(?P<loose>[-~])?[ \\]?['"]?(?P<end>\w++)(?!.*<<)(?s:.*?)^(?(loose)[ \t]*)(?P=end)\r?$"""
)
_WORD_LIST = r"(?:%[iqrwxIQW]?|\bq[qrwx]?\s*)[\[({<]"
_BLOCK_SCALAR = (
    r"^(?P<indent> *+)[^#\s].*[ \t][|>][-+\d]{0,2}(?:[ \t]+#.*|[ \t\r]*)\n(?:(?P=indent) .*\n?|[ \r]*\n)*"
)
_QUOTED_SCALAR = rf"(?:^ *|[:,-] +|[\[{{] *)(?:{_LONG_DOUBLE}|(?:{_VERBATIM})+)"
_SCRIPT_METADATA = r"^# /// \w+\r?\n(?:#.*\n?)*"

_BLOCK = r"^[ \t]*/\*(?:(?!/\*)(?s:.))*?\*/|/\*.*?\*/"
_SLASHES = rf"//.*|{_BLOCK}"
_HASH = r"(?<!\S)#.*"
_UNCLOSED = r"""['"`]|/\*"""


@dataclass(frozen=True)
class _Syntax:
    comment: str
    quotes: Sequence[str]
    doubt: str
    """Where this matches and no quote or comment does, the rest of the file cannot be read."""

    @property
    def tokens(self) -> str:
        quoted = "|".join([*self.quotes, _CONTINUATION, _ESCAPED])
        return f"(?m)(?:{quoted})|(?P<comment>{self.comment})"


_LANGUAGES = {
    "c cc cpp cs dart gradle h hpp java kt kts php scala swift": _Syntax(
        _SLASHES, [_TRIPLE, _DOUBLE, _SINGLE], rf'{_UNCLOSED}|R"|@\$?"|#+"|<<<|\?>(?=\s*[<\n])'
    ),
    "cjs cts js jsx mjs mts ts tsx": _Syntax(
        _SLASHES, [_DOUBLE, _SINGLE, _TEMPLATE, _REGEX, _JSX_TEXT], _UNCLOSED
    ),
    "go": _Syntax(_SLASHES, [r'\A(?=(?s:.*)"C"\s)(?s:.+)', _DOUBLE, _SINGLE, _BACKTICKS], _UNCLOSED),
    "rs": _Syntax(_SLASHES, [_RAW, _LONG_DOUBLE, r"'\\?.'"], r'"|/\*'),
    "css": _Syntax(_BLOCK, [_URL, _DOUBLE, _SINGLE], _UNCLOSED),
    "less scss": _Syntax(_SLASHES, [_URL, _DOUBLE, _SINGLE], _UNCLOSED),
    "sql": _Syntax(rf"--.*|{_BLOCK}", [_DOUBLE, _LONG_SINGLE, _BACKTICKS], rf"{_UNCLOSED}|\$\w*\$"),
    "py pyi toml": _Syntax("#.*", [_SCRIPT_METADATA, _TRIPLE, _DOUBLE, _SINGLE], _UNCLOSED),
    "bash sh": _Syntax(_HASH, [_HERE_DOCUMENT, _LONG_DOUBLE, _VERBATIM], rf"""['"]|{_HERE}"""),
    "pl rb": _Syntax(
        _HASH,
        [_HERE_DOCUMENT, _LONG_DOUBLE, _LONG_SINGLE, _BACKTICKS, _REGEX, rf"{_WORD_LIST}[^\n#]*[\])}}>]"],
        rf"""['"`]|{_HERE}\S|{_WORD_LIST}|^__(?:END|DATA)__""",
    ),
    "yaml yml": _Syntax(_HASH, [_BLOCK_SCALAR, _QUOTED_SCALAR], r"^ *[|>]|^--- +[|>]"),
    "cfg dockerfile ini makefile mk": _Syntax(r"^[ \t]*#.*", [], rf"{_HERE}|^(?:\w+ )?define\s"),
}
_SYNTAXES = {name: syntax for names, syntax in _LANGUAGES.items() for name in names.split()}
_DIRECTIVE = re.compile(
    r"""\A(\#++|//[/!]?+|--|/\*++) (?! \s | /?\Z | [A-Za-z][a-z]*(\ [a-z']+){2} )  # a word clings to the mark
    | \A\W*+ ( (?!todo|note|https?)[a-z][\w.-]*+\ ?[:=]\ ?\S+(\ \S+)?\W*\Z      # a setting
             | (?<=[+<])[a-z] | __[A-Z_]+__ )
    | (?<![\w`])@(?!param|returns?|throws|see|link|code|example|author|since|deprecated|brief|var)[A-Za-z]
    | \bcoding[:=] | \{[{%] | <[%?] | \?> | \\\s*\Z""",
    re.VERBOSE,
)
"""What a compiler, a loader or a template may obey."""
_PROSE = re.compile(r"""(\#+|//|--|/\*+)[^"`{}\\/|]*(\*/)?""")


def is_known(path: str) -> bool:
    return _language(path) in _SYNTAXES


def without_comments(path: str, text: str) -> list[str]:
    """The lines that may hold code."""
    if not (syntax := _SYNTAXES.get(_language(path))):
        return [text]

    def kept(token: re.Match[str]) -> str:
        if not token["comment"] or not _is_remark(token):
            return repr(token[0])  # on one line, so that its blank lines count
        return "\n" if "\n" in token[0] else " "

    lines = re.sub(f"{syntax.tokens}|(?:{syntax.doubt})(?s:.*)", kept, text).split("\n")
    return [line.rstrip(" \t") for line in lines if line.strip()]


def unquoted(path: str, text: str) -> str:
    """Without what seem to be strings and comments."""
    syntax = _SYNTAXES.get(_language(path))
    return re.sub(syntax.tokens, " ", text) if syntax else text


def _is_remark(comment: re.Match[str]) -> bool:
    """After code, only plain words that stand apart are: the rest may end a literal that was not seen."""
    text, start = comment.string, comment.start()
    before = text[text.rfind("\n", 0, start) + 1 : start]
    if before.strip() and not (before[-1].isspace() and _PROSE.fullmatch(comment[0])):
        return False
    return not _DIRECTIVE.search(comment[0].strip())


def _language(path: str) -> str:
    return PurePosixPath(path).name.rpartition(".")[2].lower()

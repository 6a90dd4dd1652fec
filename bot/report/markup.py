"""Untrusted text as GitHub Markdown that can only be read.

Nothing is passed through. The text is parsed, and written anew from the few constructs that are harmless,
so that what is code here is code to GitHub too.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote

from bot.report.text import BREAK, backticked, backticks, defused, line, printable
from bot.text import ends

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

_SPECIAL = re.compile(r"[\\`*\[\]~]|\$(?!\d)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?!\S)|(?<!\d)[#>+=|:-])")
_CHECKBOX = re.compile(r"^\\\[([ xX])\\\] ")
_LIVE_IN_CODE = re.compile(
    r"\b(?:clos|fix|resolv)(?=(?:e|es|ed)?\b[\s:]{1,9}(?:[\w./-]{0,140}#\d|GH-\d|https?://))"
    r"|<(?=!--\s{0,9}/?greenpatch)",
    re.IGNORECASE,
)
"""A squash merge makes the body a commit message, in which code closes issues too. Markers are read raw."""
_ACTIVE_LANGUAGES = {"suggestion", "mermaid", "math", "geojson", "topojson", "stl"}
_PLACE = re.compile(r"(\w[\w./-]{0,300}\.\w+):(\d+)(?:-(\d+))?")
_EMPHASIS = {"em_open": "*", "em_close": "*", "strong_open": "**", "strong_close": "**"}


def inert(text: str, source_url: str | None = None) -> str:
    """Markdown that pings nobody, closes nothing, loads nothing and leaves no block open.

    With `source_url`, the address of a commit's files, `file:line` in code becomes a link.
    """
    from markdown_it.tree import SyntaxTreeNode

    return _Writer(source_url).blocks(SyntaxTreeNode(_block_parser().parse(printable(text))))


def phrase(text: str, length: int = 300) -> str:
    """As `inert`, but on one short line, with no structure beyond code and emphasis."""
    return _Writer().inline(_inline_tokens(line(text, length), "commonmark"))


def literal(text: str, length: int = 400) -> str:
    """As `phrase`, for a sentence in which only backticks mean anything, so that `__init__` stays whole."""
    return _Writer().inline(spans(line(text, length)))


def with_lines(text: str, length: int) -> str:
    """A `literal` sentence, with any further lines as code under it. Each part is cut to `length`."""
    sentence, _, rest = text.partition("\n")
    return literal(sentence, length) + (f"\n{fenced(ends(rest, length))}" if rest else "")


def spans(text: str) -> Sequence["Token"]:
    """The prose and the code of such a sentence."""
    return _inline_tokens(text, "zero")


def plain(text: str) -> str:
    """For titles and commit messages, where nothing is Markdown."""
    return defused(printable(text))


def code(text: str, length: int = 200) -> str:
    """A name or a command, word for word, on one line."""
    return _LIVE_IN_CODE.sub(rf"\g<0>{BREAK}", backticked(text, length))


def fenced(text: str, language: str = "text") -> str:
    text = _LIVE_IN_CODE.sub(rf"\g<0>{BREAK}", printable(text)).removesuffix("\n")
    fence = backticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown, each on one line. The first row is the header."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], ["---"] * len(cells[0]), *cells[1:]))


def quoted(markdown: str) -> str:
    return "\n".join(f"> {row}" if row else ">" for row in markdown.split("\n")) if markdown else ""


def listed(markdown: str, marker: str = "- ") -> str:
    return marker + re.sub(r"\n(?!\n)", "\n" + " " * len(marker), markdown)


def folded(summary: str, markdown: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{markdown}\n\n</details>"


@functools.cache
def _block_parser() -> "MarkdownIt":
    """It leaves inline text unparsed: blocks nest only so deep, but emphasis would overflow the stack."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])


@functools.cache
def _inline_parser(preset: str) -> "MarkdownIt":
    """Only brackets count as nested, and each level is one more pass over a long run of them."""
    from markdown_it import MarkdownIt

    return MarkdownIt(preset, {"html": False, "maxNesting": 3}).enable("backticks")


def _inline_tokens(text: str, preset: str) -> Sequence["Token"]:
    return _inline_parser(preset).parseInline(text)[0].children or ()


def _escaped(text: str) -> str:
    """`<` becomes an entity, since on GitHub a bare address swallows a backslash but not a `<` after it."""
    text = defused(re.sub(r"\s+", " ", printable(text))).replace("[!", f"[{BREAK}!")
    return _SPECIAL.sub(r"\\\g<0>", text).replace("<", "&lt;")


class _Writer:
    def __init__(self, source_url: str | None = None) -> None:
        self._source_url = source_url

    def blocks(self, parent: "SyntaxTreeNode") -> str:
        return "\n\n".join(filter(None, map(self._block, parent.children)))

    def _block(self, node: "SyntaxTreeNode") -> str:
        match node.type:
            case "paragraph":
                return self._content(node)
            case "heading":
                return "#" * max(3, int(node.tag[1])) + " " + self._content(node).replace("\n", " ")
            case "blockquote":
                return quoted(self.blocks(node))
            case "bullet_list" | "ordered_list":
                return "\n".join(map(self._item, node.children))
            case "fence" | "code_block":
                language = re.split(r"[^\w+-]", node.info.strip().lower())[0]
                return fenced(node.content, "" if language in _ACTIVE_LANGUAGES else language)
            case "table":
                rows = [row for part in node.children for row in part.children]
                return table([[self._content(cell) for cell in row.children] for row in rows])
        return "___"

    def _item(self, item: "SyntaxTreeNode") -> str:
        marker = f"{item.info}. " if item.info else "- "
        return listed(_CHECKBOX.sub(r"[\1] ", self.blocks(item)), marker)

    def _content(self, node: "SyntaxTreeNode") -> str:
        return self.inline(_inline_tokens(node.children[0].content, "commonmark"))

    def inline(self, tokens: Sequence["Token"]) -> str:
        rows: list[list[str]] = [[]]
        prose = ""  # escaped only as a whole, or two harmless halves could join into a mention
        for kind, text in (*self._pieces(tokens), ("break", "")):
            if kind == "prose":
                prose += text
                continue
            if prose:
                rows[-1].append(_escaped(prose))
            # GitHub lets a bare address run on over an opening backtick, which would set the code free.
            if kind == "code" and _runs_on(rows[-1]):
                rows[-1].append(" ")
            if kind == "break":
                rows.append([])
            else:
                rows[-1].append(text)
            prose = ""
        written = filter(None, ("".join(row).strip() for row in rows))
        return "\n".join(_BLOCK_START.sub(r"\1\\\2", row) for row in written)

    def _pieces(self, tokens: Sequence["Token"]) -> Iterator[tuple[str, str]]:
        """A link's address is spelled out, so that a reader sees where it leads. An image becomes a link."""
        address = ""
        for token in tokens:
            if token.type == "code_inline":
                yield "code", self._code(token.content)
            elif token.type in _EMPHASIS:
                yield "emphasis", _EMPHASIS[token.type]
            elif token.type in ("softbreak", "hardbreak"):
                yield "break", ""
            elif token.type == "link_open":
                address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
            elif token.type == "link_close":
                yield "prose", address
            elif token.type == "image":
                yield "prose", f"{token.content} ({token.attrs['src']})"
            else:
                yield "prose", token.content

    def _code(self, text: str) -> str:
        span = code(text, len(text))
        if self._source_url and (place := _PLACE.fullmatch(text)) and ".." not in text:
            path, first, last = place.groups()
            return f"[{span}]({self._source_url}/{quote(path)}#L{first}-L{last or first})"
        return span


def _runs_on(row: list[str]) -> bool:
    """Whether code that followed directly could merge with what stands before it."""
    word = "".join(row[-40:]).rpartition(" ")[2].lower()
    return word.endswith(("`", "!")) or "://" in word or "www." in word

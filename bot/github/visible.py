"""Markdown without what GitHub does not show, so that the model reads no more than the person who asked."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HIDDEN = r"""
    <!--(?:-?>|.*?(?:-->|\Z))
  | <\?.*?(?:\?>|\Z)
  | <!\[CDATA\[.*?(?:\]\]>|\Z)
  | <![A-Za-z][^>]*>?
  | (?P<tag></?[A-Za-z][A-Za-z0-9-]*)(?P<attributes>\s(?:"[^"]*"|'[^']*'|[^<>"'])*)>
"""
_IN_HTML = re.compile(_HIDDEN, re.DOTALL | re.VERBOSE)
_IN_PROSE = re.compile(
    r"""
    (?P<code>\\. | (?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))
  | (?P<alt>!\[(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*(?=\][(\[]))
  | (?P<target>\]\(\s*[^\s]{1,2000}?)\s+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\([^()]*\))\s*\)
  |"""
    + _HIDDEN,
    re.DOTALL | re.VERBOSE,
)
_QUOTED = re.compile(r"(?:\s|[-*+]\s|\d+[.)]\s)*+>")
_CODE_ON_A_LINE = re.compile(r"(?<![`\\])(`++).+?(?<!`)\1(?!`)")
_CODE_OVER_LINES = re.compile(r"(?<![`\\\w])(`++).+?(?<!`)\1(?![`\w])", re.DOTALL)
"""A backtick within a word stands for an apostrophe."""
_INNERMOST_ELEMENT = re.compile(
    r"<(pre|code|blockquote)(?=[\s>])(?:(?!<\1[\s>]).)*?</\1\s*>", re.DOTALL | re.IGNORECASE
)
_DEEPEST_NESTING = 10
_APART = "\0"
"""Begins a line that starts in code or in a quotation."""
_ADDRESS = re.compile(r"""\s(?:src|href)=(?:"[^"\s]*"|'[^'\s]*')""")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}|[\U000e0000-\U000e007f]")
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
"""Unseen, but part of the spelling of Persian words and of emoji."""


def visible(markdown: str) -> str:
    """Code stays as it is. Comments, attributes, alt texts, titles and unseen characters go."""
    lines = _lines(markdown)
    found: dict[str, Any] = {}
    edits = {}
    for token in _parser().parse("\n".join(lines), found):
        if token.map and token.type in ("inline", "html_block"):
            edits[token.map[0]] = token.map[1], _IN_PROSE if token.type == "inline" else _IN_HTML
        elif token.map and token.type in ("fence", "table_open"):
            _trim(lines, token.type, *token.map)
    definitions = [*found.get("references", {}).values(), *found.get("duplicate_refs", ())]
    unseen = {number for definition in definitions for number in range(*definition["map"])}

    shown, number = [], 0
    while number < len(lines):
        end, pattern = edits.get(number, (number + 1, None))
        block = "\n".join(lines[number:end])
        if number not in unseen:
            shown.append(pattern.sub(_shown, block) if pattern else block)
        if pattern is _IN_HTML and block.rfind("<!--") > block.rfind("-->"):
            break  # a comment that is left open hides all the rest
        number = end
    text = "\n".join(shown)
    folded = text.upper()
    used = [f"[{k}]: {v['href']}" for k, v in found.get("references", {}).items() if f"[{k}]" in folded]
    return seen("\n".join([text, *used])).lstrip("\n").rstrip()


def seen(text: str) -> str:
    """Without the characters that take up no room."""
    return "".join(filter(_is_seen, _SELECTORS.sub("", text)))


def own_lines(markdown: str) -> dict[int, str]:
    """By number, the lines that start in a person's own words: not in code, and not in a quotation."""
    lines = zip(markdown.split("\n"), _own_words(markdown).split("\n"), strict=True)
    return {number: line for number, (line, own) in enumerate(lines) if not own.startswith(_APART)}


def statements(markdown: str) -> str:
    """What a person says: the text that is shown, without code and quotations."""
    return _own_words(visible(markdown)).replace(_APART, "…")


def _own_words(markdown: str) -> str:
    """Line for line. Only what the person both opened and closed is set apart, whatever Markdown makes of it.

    So the line after a quotation is not drawn into it, and a stray tag or backtick swallows nothing.
    """
    lines = [_APART if _QUOTED.match(line) else line for line in markdown.split("\n")]
    blocks = {
        tuple(token.map): token.type for token in _parser().parse(markdown) if token.map and not token.nesting
    }
    for (start, end), kind in blocks.items():
        if kind in ("fence", "code_block"):
            lines[start:end] = [_APART for _ in lines[start:end]]
        elif kind in ("inline", "html_block"):
            block = _CODE_ON_A_LINE.sub(_set_apart, "\n".join(lines[start:end]))
            lines[start:end] = _CODE_OVER_LINES.sub(_set_apart, block).split("\n")
    text = "\n".join(lines)
    for _ in range(_DEEPEST_NESTING):
        text = _INNERMOST_ELEMENT.sub(_set_apart, text)
    return text


def _set_apart(span: re.Match[str]) -> str:
    return "…" + f"\n{_APART}" * span[0].count("\n")


def _trim(lines: list[str], kind: str, start: int, end: int) -> None:
    """GitHub drops the words after a fence's language, and the cells beyond a table's last column."""
    if kind == "fence":
        lines[start] = re.sub(r"((?:`{3,}|~{3,})\s*[\w+#.-]{0,20}).*", r"\1", lines[start], count=1)
        return
    columns = len(re.findall("-+", lines[start + 1]))
    row = re.compile(rf"[\s>]*+\|?+(?:(?:\\\||[^|])*+\|){{{columns}}}")
    for number in range(start + 2, end):
        if shown := row.match(lines[number]):
            lines[number] = shown[0]


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def _shown(match: re.Match[str]) -> str:
    match {name: text for name, text in match.groupdict().items() if text}:
        case {"code": code}:
            return code
        case {"alt": _}:
            return "!["
        case {"target": target}:
            return f"{target})"
        case {"tag": tag, "attributes": attributes}:
            return f"{tag}{''.join(_ADDRESS.findall(attributes))}>"
    return ""


def _is_seen(character: str) -> bool:
    return character in f"\n\t{_JOINERS}" or unicodedata.category(character) not in ("Cc", "Cf", "Cs")


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")

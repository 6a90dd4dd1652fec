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
_SET_APART = re.compile(
    r"""
    (?<![`\\])(?P<ticks>`++)(?:(?!\n\s*\n).)+?(?<!`)(?P=ticks)(?!`)
  | <(?P<tag>pre|code|blockquote)\b.*?(?:</(?P=tag)>|\Z)
    """,
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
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
    """By number, the lines that start in a person's own words: not in code, and not in a quotation.

    Markdown would draw the line after a quotation into it, but the person who typed no `>` quoted nothing.
    """
    lines = dict(enumerate(markdown.split("\n")))
    others = {number for number, line in lines.items() if _QUOTED.match(line)}
    prose = list(lines.values())
    for token in _parser().parse(markdown):
        if token.map and token.type in ("fence", "code_block"):
            others.update(range(*token.map))
            prose[slice(*token.map)] = [""] * len(range(*token.map))
    text = "\n".join(prose)
    for span in _SET_APART.finditer(text):
        first = text.count("\n", 0, span.start()) + 1
        others.update(range(first, first + span[0].count("\n")))
    return {number: line for number, line in lines.items() if number not in others}


def statements(markdown: str) -> str:
    """What a person says: the text that is shown, without code and quotations."""
    text = visible(markdown)
    return "\n".join(_SET_APART.sub("…", line) for line in own_lines(text).values())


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

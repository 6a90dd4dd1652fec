"""A web page's content as text, with its headings, code and links, and without its furniture."""

import re
from html.parser import HTMLParser

FURNITURE = {"script", "style", "nav", "footer", "svg", "template", "noscript", "button", "select", "title"}
BLOCKS = {"p", "div", "section", "article", "br", "tr", "dt", "dd", "ul", "ol", "table", "blockquote", "hr"}
OPENINGS = {
    **dict.fromkeys(BLOCKS, "\n"),
    **{f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)},
    "li": "\n- ",
    "td": " | ",
    "th": " | ",
    "pre": "\n```\n",
}
CLOSINGS = {**{tag: "\n" for tag, text in OPENINGS.items() if text[0] == "\n"}, "li": "", "pre": "\n```\n"}


def html_text(html: str) -> str:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    lines = "".join(parser.pieces).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._furniture = 0
        self._in_code = False
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._furniture += tag in FURNITURE
        self._in_code |= tag == "pre"
        if tag == "a" and not self._in_code:
            self._link = (dict(attrs).get("href") or "").partition("#")[0]
        self._add(OPENINGS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link:
            self._add(f" <{self._link}>")
            self._link = ""
        self._add(CLOSINGS.get(tag, ""))
        self._in_code &= tag != "pre"
        self._furniture = max(0, self._furniture - (tag in FURNITURE))

    def handle_data(self, data: str) -> None:
        if not self._in_code:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self.pieces[-1][-1].isspace() else data
        self._add(data)

    def _add(self, text: str) -> None:
        if text and not self._furniture:
            self.pieces.append(text)

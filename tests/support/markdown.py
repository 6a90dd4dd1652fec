"""Markdown as GitHub's own parser reads it, and text that tries to do more than be read."""

import re
from html.parser import HTMLParser

import cmarkgfm
from hypothesis import strategies as st

FRAGMENTS = [
    *"`\\*_|[]()!<>&#$@:-=+a1🙂\ud800\x00\u202e",
    *["``", "```", "~~~", "**", "\x1b[2J"],
    *[
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\t",
        "\u2028",
        "- ",
        "1. ",
        "> ",
        "\n|-|\n",
        "| a |\n|-|\n| ",
        "\n---\n",
    ],
    *[
        "@octocat",
        "&#64;octocat",
        "&#10;",
        "&#96;",
        "Fixes #7",
        "closes GH-7",
        "fixes https://github.com/a/b/issues/7",
    ],
    *[
        "<img src=x>",
        "![a](http://example.org/a.png)",
        "[a]: http://example.org\n",
        "![a]",
        "[^1]",
        "[!NOTE]",
    ],
    *[
        "</details>",
        "<details>",
        "<script>",
        "<!-- greenpatch {} -->",
        "<!--",
        "http://example.org/",
        "www.a.org",
    ],
    *[
        "`<img src=x> @octocat`",
        "\n```\n<img src=x> @octocat\n```\n",
        "```suggestion\n",
        "`a.py:3`",
        "[a](b)",
    ],
]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
HARMLESS = {
    *["p", "a", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li", "input", "hr"],
    *["h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"],
}


def to_html(markdown):
    extensions = ["table", "autolink", "strikethrough", "tasklist"]
    options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
    return cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions)


class Rendered(HTMLParser):
    """`tags` lists every element, `prose` is all text but code, and `outside` that in no quote or list."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.prose, self.outside = [], [], "", ""
        self.feed(to_html(markdown))
        self.close()
        assert self.open == []

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.prose += " "

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        self.prose += " " if "code" in self.open else data
        self.outside += "" if {"code", "blockquote", "li"} & set(self.open) else data


def assert_inert(markdown, own_tags=()):
    """`own_tags` is the HTML that the report itself wrote, in order."""
    rendered = Rendered(markdown)
    assert [tag for tag in rendered.tags if tag not in HARMLESS] == list(own_tags)
    assert not re.search(r"(?<![A-Za-z0-9])@\w|#\d|GH-\d|/issues/\d|\[!", rendered.prose)
    assert not re.search(r"(?i)\b(fixes|closes) (#7|GH-7|https://github.com/a/b/issues/7)", markdown)
    assert "<!-- greenpatch" not in markdown
    assert "language-suggestion" not in to_html(markdown)
    return rendered

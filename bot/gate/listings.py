"""Finds the code listings in documentation."""

import re

_DOCUMENT = re.compile(
    r"\.(a(scii)?doc|markdown|[qr]?md|mdx|[xs]?html?|xml|dita|sgml|(la)?tex|org|texi(nfo)?|(media)?wiki"
    r"|textile|rdoc|txt|man|[1-9])$",
    re.IGNORECASE,
)
_LISTING = re.compile(
    r"""^(?P<fence> `{3,} | ~{3,} | -{4,}(?=\r?$) | \.{4,}(?=\r?$) ) .*? ^(?P=fence)
    | <(?P<tag> pre | code | samp | textarea | xmp | programlisting | screen | codeblock
              | syntaxhighlight )\b .*? </(?P=tag)>
    | <!\[CDATA\[ .*? \]\]>
    | \\begin\{(?P<environment> verbatim | lstlisting | minted | alltt )\} .*? \\end\{(?P=environment)\}
    | ^\#\+begin_(?P<block> src | example ) .*? ^\#\+end_(?P=block)
    | ^@(?P<command> (?:small)?example | verbatim )\b .*? ^@end\ (?P=command)
    | ^\.(?:nf|EX)\b .*? ^\.(?:fi|EE)\b
    | ^\{\{\{ .*? ^\}\}\}""",
    re.VERBOSE | re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def without_listings(path: str, text: str) -> str:
    return _LISTING.sub(" ", text) if _DOCUMENT.search(path) else text

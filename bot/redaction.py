"""Finds secrets in text and masks them. A find in a change fails the gate, so false alarms must be rare."""

import base64
import json
import re
import string
import threading
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

from bot.text import without_escapes

MASK = "[redacted]"
PRIVATE_KEY = "a private key"
MIN_LENGTH = 8
"""A shorter value is a dummy such as `test` or `ollama`, and masking it would shred ordinary text."""

_SHAPES = {
    "a GitHub token": r"ghs_\d+_[\w.-]{36,}|gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{70,}",
    "an Anthropic key": r"sk-ant-[a-z]{3,5}\d\d-[\w-]{32,}",
    "an OpenAI key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{64,}|[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})",
    "an OpenRouter key": r"sk-or-v1-[0-9a-f]{64}",
    "an AWS access key": r"A(?<![A-Z0-9+/]A)[KS]IA[A-Z2-7]{16}(?![A-Za-z0-9+/])",
    "a Google API key": r"AIzaSy[\w-]{33}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abprs]-\d{8,}-[A-Za-z0-9-]{20,}",
    "a Stripe key": r"sk_live_[A-Za-z0-9]{24,}",
    "an npm token": r"npm_[A-Za-z0-9]{36}\b",
    "a PyPI token": r"pypi-AgE[\w-]{50,}",
    # Between a key's lines there may be a diff's signs, or the escapes of a string literal.
    PRIVATE_KEY: r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\\[rn]|[\s-]|\+\s){0,200}[A-Za-z0-9+/]{40}"
    r"(?:[A-Za-z0-9+/=\s\\]|-(?!----END))*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
}
_PATTERNS = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_PLACEHOLDER = re.compile(r"x{8}|X{8}|EXAMPLE")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{32,}")
_NO_SPACE = str.maketrans("", "", string.whitespace)


class Redactor:
    """Safe to share between threads. Its time grows in step with the text."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._kinds: dict[str, str] = {}
        self._lock = threading.Lock()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        secret = secret.strip()
        if len(_squeezed(secret)) < MIN_LENGTH:
            return
        plain = [secret, *filter(_KEY_LINE.fullmatch, secret.split())]
        encoded = dict.fromkeys(map(_squeezed, _encodings(secret)), "a known secret, encoded")
        with self._lock:  # a new dict, so that readers need no lock
            self._kinds = encoded | self._kinds | dict.fromkeys(map(_squeezed, plain), "a known secret")

    def __call__(self, text: str) -> str:
        text = self._masked(text)
        # `grep --color` cuts a secret in two, and every report would join it again.
        bare = without_escapes(text)
        return self._masked(bare) if bare != text and self.find(bare) else text

    def find(self, text: str) -> list[str]:
        """The kinds of secret in `text`, such as "a GitHub token". Never the values."""
        return list(dict.fromkeys(kind for kind, _ in self._matches(text)))

    def _masked(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in sorted(match.span() for _, match in self._matches(text)):
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _matches(self, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        # White space counts for nothing, since `base64` and `xxd` wrap their output and YAML indents keys.
        squeezed = _squeezed(text)
        for form, kind in self._kinds.items():
            if form in squeezed:
                spaced = re.compile(r"\s*+".join(map(re.escape, form)), re.ASCII)
                yield from ((kind, match) for match in spaced.finditer(text))
        for kind, pattern in _PATTERNS.items():
            for match in pattern.finditer(text):
                if not _PLACEHOLDER.search(match[0][:60]):
                    yield kind, match


def _squeezed(text: str) -> str:
    return text.translate(_NO_SPACE)


def _encodings(secret: str) -> Iterator[str]:
    data = secret.encode(errors="surrogatepass")
    yield from (data.hex(), data.hex().upper(), quote(data), quote(data, safe=""), quote_plus(data))
    for escaped in (json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]):
        yield from (escaped, escaped.replace("/", r"\/"))
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode()
        for offset, shared in enumerate((0, 2, 3)):
            # Inside longer data, only the characters that no neighbouring byte has a share in are fixed.
            yield encode(bytes(offset) + data).decode()[shared : (offset + len(data)) * 4 // 3]

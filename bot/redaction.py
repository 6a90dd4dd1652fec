"""Finds secrets in text. A log masks whatever may be one, but only a real one fails a change or alters it."""

import base64
import json
import re
import string
import threading
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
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
_PLAIN_PART = re.compile(
    r"""(?!.*[^aeiouy\W\d_]{5}) [A-Z]?[a-z]+ ([._-][a-z]+){,2} (?P<count>\d*)!?  # words that can be spoken
    | (?P<number>\d*) | \d+(\.\d+){3}""",
    re.VERBOSE,
)
_STOCK_WORDS = re.compile(r"(?:[._-]?(?:password|passwd|secret))+", re.IGNORECASE)
"""These make a password longer, and no harder to guess."""
_LONGEST_PLAIN_PART, _LONGEST_PORT = 15, 5
_CALLS_ITSELF_A_SAMPLE = re.compile(r"fake|test|dummy|sample|example", re.IGNORECASE)


@dataclass(frozen=True)
class Secret:
    kind: str
    """Such as "a GitHub token". Never the value."""
    start: int
    end: int
    real: bool
    """False for what anyone might write: a password such as `postgres`, or a made-up token."""


class Redactor:
    """Safe to share between threads. Its time grows in step with the text."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._known: dict[str, tuple[str, bool]] = {}
        """For each form of a known value, its kind and whether it is real."""
        self._lock = threading.Lock()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        secret = secret.strip()
        if len(_squeezed(secret)) < MIN_LENGTH:
            return
        real = not _guessable(secret)
        forms = [secret, *filter(_KEY_LINE.fullmatch, secret.split())]
        plain = dict.fromkeys(map(_squeezed, forms), ("a known secret", real))
        encoded = dict.fromkeys(map(_squeezed, _encodings(secret)), ("a known secret, encoded", real))
        with self._lock:  # a new dict, so that readers need no lock
            self._known = encoded | self._known | plain

    def __call__(self, text: str) -> str:
        """For logs, records and comments: whatever may be a secret is masked."""
        text = _masked(text, self._secrets(text))
        # `grep --color` cuts a secret in two, and every report would join it again.
        bare = without_escapes(text)
        return _masked(bare, self._secrets(bare)) if bare != text and self.find(bare) else text

    def for_model(self, text: str) -> str:
        """Only real secrets are masked, since a model writes back what it reads."""
        return self.withhold(text, "")

    def withhold(self, new: str, old: str, elsewhere: Container[str] = ()) -> str:
        """A file's `new` text with exactly the real secrets masked that it adds."""
        return _masked(new, (secret for secret in self.added(new, old, elsewhere) if secret.real))

    def added(self, new: str, old: str, elsewhere: Container[str] = ()) -> list[Secret]:
        """The secrets in a file's `new` text that stand neither in its `old` text nor `elsewhere`."""

        def is_old(value: str) -> bool:
            lines = _KEY_LINE.findall(value) if "\n" in value else []  # a key may be indented anew
            return all(part in old or part in elsewhere for part in lines or [value])

        return [secret for secret in self._secrets(new) if not is_old(new[secret.start : secret.end])]

    def find(self, text: str) -> list[str]:
        """The kinds of whatever may be a secret in `text`."""
        return list(dict.fromkeys(secret.kind for secret in self._secrets(text)))

    def _secrets(self, text: str) -> Iterator[Secret]:
        # White space counts for nothing, since `base64` and `xxd` wrap their output and YAML indents keys.
        squeezed = _squeezed(text)
        for form, (kind, real) in self._known.items():
            if form in squeezed:
                for match in re.finditer(r"\s*+".join(map(re.escape, form)), text, re.ASCII):
                    starts_a_word = form.isalpha() and text[match.end() : match.end() + 1].islower()
                    if real or not starts_a_word:
                        yield Secret(kind, *match.span(), real)
        for kind, pattern in _PATTERNS.items():
            for match in pattern.finditer(text):
                if not _PLACEHOLDER.search(match[0][:60]):
                    yield Secret(kind, *match.span(), kind == PRIVATE_KEY or not _made_up(match[0]))


def _masked(text: str, secrets: Iterable[Secret]) -> str:
    pieces, done = [], 0
    for start, end in sorted((secret.start, secret.end) for secret in secrets):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _guessable(value: str) -> bool:
    """Whether a change may hold it by chance: it is plain words, or a login or an address made of such."""
    return all(map(_is_plain, re.split(r"[:@/]", value)))


def _is_plain(part: str) -> bool:
    part = _STOCK_WORDS.sub("a", part)
    if len(part) > _LONGEST_PLAIN_PART or not (match := _PLAIN_PART.fullmatch(part)):
        return False
    is_port = 0 < len(match["number"] or "") <= _LONGEST_PORT
    return is_port or "1234567890".startswith(match["count"] or match["number"] or "")


def _made_up(token: str) -> bool:
    """Whether it says so, or half of it runs on as in `aaa` and `123`, or repeats what came before."""
    seen: set[str] = set()
    predictable = 0
    for place, (previous, character) in enumerate(pairwise(token)):
        triple = token[place : place + 3]
        predictable += abs(ord(character) - ord(previous)) <= 1 or triple in seen
        seen.add(triple)
    return predictable * 2 >= len(token) or bool(_CALLS_ITSELF_A_SAMPLE.search(token))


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

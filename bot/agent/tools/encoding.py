"""The model writes UTF-8. A change that would put that into a file of another encoding is refused."""

import codecs
import re
import shlex
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from bot.agent.lines import UNREADABLE, decode, is_binary
from bot.agent.tools.editing import EditError
from bot.deadline import Deadline
from bot.workspace.workspace import Copy

USE_THE_SHELL = "Nothing was changed. Use `bash`, for example with `iconv`, and keep the file's encoding."
ATTRIBUTE = "working-tree-encoding"
HEAD_CHARACTERS = 4096
GIT_TIMEOUT_S = 10

_BEYOND_ASCII = re.compile("[^\0-\x7f]")
_WIDE = re.compile(r"utf-?(16|32)|ucs", re.IGNORECASE)
_DECLARATION = re.compile(
    r"""(?: (?:\#.*\n)? (?:\#|%|<\?xml|@) .*?  # at the top of a script, an XML file or a style sheet
    | \s* (?=<|\{[{%\#]) (?s:.*?) <(?:meta|%@) [^>]*?  # in the head of a page or its template
    ) (?:coding\s*[:=]|charset\s*=?) \s*["']? ([\w-]+)""",
    re.IGNORECASE | re.VERBOSE,
)


def require_text(data: bytes) -> None:
    """In UTF-16 and UTF-32, even ASCII is spelled otherwise than the model would write it."""
    if is_binary(data) or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise EditError(f"The file is binary, or in an encoding such as UTF-16. {USE_THE_SHELL}")


def require_same_encoding(before: bytes, after: bytes, ask_git: Callable[[], str | None]) -> None:
    """Git is asked only where its answer can matter: for a new file, or for new text beyond ASCII."""
    old, new = decode(before), decode(after)
    added = Counter(_BEYOND_ASCII.findall(new)) - Counter(_BEYOND_ASCII.findall(old))
    if before and not added:
        return
    if UNREADABLE.search(old):
        cause = "The file is not UTF-8"
    elif encoding := ask_git():
        cause = f"By `{ATTRIBUTE}` in .gitattributes the file is {encoding} and not UTF-8"
        if _WIDE.match(encoding):
            raise EditError(f"{cause}. {USE_THE_SHELL}")
    elif old.isascii() and (encoding := _declared_encoding(new)):
        cause = f"The file declares {encoding} and not UTF-8"
    else:
        return
    if added:
        first = UNREADABLE.sub("\ufffd", next(iter(added)))
        raise EditError(f"{cause}, so only ASCII can be added, and not `{first}`. {USE_THE_SHELL}")


def git_encoding(copy: Copy, path: str, deadline: Deadline) -> str | None:
    """What git will convert the file from, by the rules as they are now. None for UTF-8."""
    command = f'git check-attr {ATTRIBUTE} -- "$(realpath -m -- {shlex.quote(path)})"'
    ran = copy.run(command, deadline.within(GIT_TIMEOUT_S), read_only=True)
    found = re.search(
        rf": {ATTRIBUTE}: (?!(?i:unspecified|unset|set|utf-?8)$)(\S+)$", decode(ran.log.read_bytes())
    )
    return found[1] if found else None


def _declared_encoding(text: str) -> str | None:
    with suppress(LookupError):
        declared = _DECLARATION.match(text[:HEAD_CHARACTERS])
        if declared and not codecs.lookup(declared[1]).name.startswith("utf-8"):
            return declared[1]
    return None

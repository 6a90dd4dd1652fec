"""Which copy of the action a workflow hands its key to."""

import re

from bot.errors import InputError

PLACEHOLDER = "<owner>/greenpatch@<commit>"
"""No account can have this name, so a workflow that still holds it gives the key to nobody."""
NAME_IT = (
    f"In the workflow, replace {PLACEHOLDER} by a copy of Greenpatch on GitHub that you trust with your key, "
    "and by its commit id."
)
_REFERENCE = re.compile(r"[\w.-]+(/[\w.-]+)+@[\w./+-]+|\./[\w./-]*", re.ASCII)


def validated(reference: str) -> str:
    if not _REFERENCE.fullmatch(reference):
        raise InputError(f"The action is named as OWNER/NAME@REF or as ./FOLDER, not as {reference!r}.")
    return reference


def is_local(reference: str) -> bool:
    return reference.startswith("./")


def is_pinned(reference: str) -> bool:
    return is_local(reference) or bool(re.fullmatch(r".+@[0-9a-f]{40}", reference))

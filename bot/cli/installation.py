"""Where this copy of Greenpatch came from."""

import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bot.errors import InputError
from bot.github.action_ref import validated
from bot.github.local import origin_address
from bot.workspace.checkout import Checkout


def installed_from() -> str | None:
    """The repository and commit on GitHub that this copy came from, as its installer recorded them."""
    with suppress(metadata.PackageNotFoundError, InputError):
        origin = json.loads(metadata.distribution("greenpatch").read_text("direct_url.json") or "{}")
        if "vcs_info" in origin:
            return _reference(origin["url"], origin["vcs_info"]["commit_id"])
        if "dir_info" in origin:
            return _of_clone(Path(unquote(urlsplit(origin["url"]).path)))
    return None


def _of_clone(folder: Path) -> str | None:
    """A runner can fetch only a commit that was pushed."""
    checkout = Checkout.find(folder)
    if checkout.root == folder.resolve() and checkout.head_is_pushed:
        return _reference(checkout.origin_url, checkout.head)
    return None


def _reference(url: str | None, commit: str) -> str:
    return validated(f"{origin_address(url).repository}@{commit}")

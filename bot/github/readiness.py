"""What a repository on GitHub must allow and have before the bot can work there."""

from urllib.parse import quote

from bot.github.api import Refused
from bot.github.hub import Hub
from bot.github.shapes import Shape

INSTALLATION_TOKEN = "ghs_"


class _Permissions(Shape):
    push: bool


class _Repository(Shape):
    permissions: _Permissions | None = None


class _Actions(Shape):
    can_approve_pull_request_reviews: bool


def may_push(hub: Hub) -> bool | None:
    """None for an App's or a job's token, whose rights GitHub does not report."""
    permissions = hub.api.get(hub.path, _Repository).permissions
    return permissions.push if permissions and not hub.token().startswith(INSTALLATION_TOKEN) else None


def actions_may_open_pulls(hub: Hub) -> bool | None:
    """None where the token may not ask. The one switch covers opening and approving."""
    try:
        return hub.api.get(
            f"{hub.path}/actions/permissions/workflow", _Actions
        ).can_approve_pull_request_reviews
    except Refused:
        return None


def has_label(hub: Hub, name: str) -> bool | None:
    return _exists(hub, f"labels/{quote(name, safe='')}")


def has_secret(hub: Hub, name: str) -> bool | None:
    """Only the repository's own: one that its organisation lends it is not seen."""
    return _exists(hub, f"actions/secrets/{name}")


def _exists(hub: Hub, path: str) -> bool | None:
    try:
        hub.api.get(f"{hub.path}/{path}", Shape)
    except Refused as refusal:
        return False if refusal.status == 404 else None
    return True

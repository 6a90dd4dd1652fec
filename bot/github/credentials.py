"""Who the bot is on GitHub: the holder of a token, or an App that mints its own."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from github import Auth

from bot.errors import GreenpatchError, InputError
from bot.github.address import Address
from bot.github.api import Api
from bot.github.shapes import Shape
from bot.run.session import Session

RENEW_BEFORE = timedelta(minutes=5)
RIGHTS = {"actions": "read", "contents": "write", "issues": "write", "pull_requests": "write"}


@dataclass(frozen=True)
class Fixed:
    value: Auth.Auth | None

    def auth(self) -> Auth.Auth | None:
        return self.value

    def renew(self) -> bool:
        return False


class _Installation(Shape):
    id: int
    app_slug: str
    permissions: dict[str, str]


class _Minted(Shape):
    token: str
    expires_at: datetime


class App:
    """Its tokens have only the rights that a run needs, and end with it. One may also expire before."""

    def __init__(self, session: Session, address: Address, app_id: str, key: str) -> None:
        self._session, self._name = session, address.name
        self._api = Api(address.api, session, Fixed(_signer(app_id, key)))
        self._installation = self._api.get(f"/repos/{address.repository}/installation", _Installation)
        granted = self._installation.permissions or RIGHTS  # GitHub refuses to mint any other
        self._rights = {
            name: level if level == "read" else granted[name]
            for name, level in RIGHTS.items()
            if name in granted
        }
        self._minted: _Minted | None = None
        self._lock = threading.Lock()
        self.login = f"{self._installation.app_slug}[bot]"
        self.may_change_workflows = "workflows" in granted

    def auth(self) -> Auth.Auth:
        with self._lock:
            if not self._minted or self._minted.expires_at - datetime.now(UTC) < RENEW_BEFORE:
                path = f"/app/installations/{self._installation.id}/access_tokens"
                scope = {"repositories": [self._name], "permissions": self._rights}
                self._minted = self._api.send("POST", path, _Minted, scope)
                self._session.redactor.add(self._minted.token)
                self._session.at_close.callback(self._revoke, self._minted.token)
            return Auth.Token(self._minted.token)

    def renew(self) -> bool:
        with self._lock:
            self._minted = None
        return True

    def widen_to_workflows(self) -> bool:
        """Whether there is a new token to try, for a push that brings along people's changes to workflows."""
        if not self.may_change_workflows or "workflows" in self._rights:
            return False
        self._rights["workflows"] = "write"
        return self.renew()

    def _revoke(self, token: str) -> None:
        with suppress(GreenpatchError):  # it may have expired, and otherwise soon will
            Api(self._api.url, self._session, Fixed(Auth.Token(token))).send(
                "DELETE", "/installation/token", object
            )


def find_credentials(session: Session, address: Address) -> Fixed | App:
    settings = session.settings
    if settings.app_id and settings.app_private_key:
        return App(session, address, settings.app_id, settings.app_private_key.get_secret_value())
    if settings.app_id or settings.app_private_key:
        raise InputError("To act as a GitHub App, set both `app_id` and `app_private_key`.")
    given = settings.github_token.get_secret_value() if settings.github_token else None
    token = (given or os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    return Fixed(Auth.Token(token) if token else None)


def _signer(app_id: str, key: str) -> Auth.AppAuth:
    signer = Auth.AppAuth(app_id, key.replace("\\n", "\n"))
    try:
        signer.create_jwt()
    except Exception:  # its text could quote the key
        raise InputError("`app_private_key` is not the PEM text of an App's private key.") from None
    return signer

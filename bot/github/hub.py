"""One repository on GitHub, as the bot's account sees it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from pydantic import AliasPath, Field

from bot.errors import InputError, LimitReached, ServiceError
from bot.github import marker
from bot.github.address import Address, is_own_branch
from bot.github.api import PAGE, Api, Refused
from bot.github.credentials import App, find_credentials
from bot.github.marker import Marker
from bot.github.shapes import Comment, Issue, Post, Pull, Rule, Shape, is_bot
from bot.run.session import Session

P = TypeVar("P", bound=Post)

ACTIONS_BOT = "github-actions[bot]"
MOST_PULLS, MOST_WRITERS = 1000, 1000


class _Account(Shape):
    login: str


class _Access(Shape):
    permission: str


class _Collaborator(_Account):
    push: bool = Field(False, validation_alias=AliasPath("permissions", "push"))


class _Repository(Shape):
    default_branch: str


class Hub:
    def __init__(self, session: Session, address: Address) -> None:
        self.session, self.address = session, address
        self.api = Api(address.api, session, find_credentials(session, address))
        self.path = f"/repos/{address.repository}"
        self._may_ask: dict[str, bool] = {}
        self._rules: dict[str, list[Rule]] = {}

    def token(self) -> str:
        if auth := self.api.credentials.auth():
            return auth.token
        raise InputError("A token for GitHub is needed: set GITHUB_TOKEN, or the action input github-token.")

    @cached_property
    def default_branch(self) -> str:
        return self.api.get(self.path, _Repository).default_branch

    def may_ask(self, login: str) -> bool:
        """By the permission API: `author_association` says nothing about what a person may do."""
        if is_bot(login):
            return login.casefold() in map(str.casefold, self.session.settings.allowed_bots)
        if login not in self._may_ask:
            self._may_ask[login] = self._permission(login) in ("admin", "maintain", "write")
        return self._may_ask[login]

    @cached_property
    def writers(self) -> set[str]:
        """As far as the token may list them."""
        try:
            listed = self.api.pages(f"{self.path}/collaborators", _Collaborator, MOST_WRITERS // PAGE)
        except ServiceError:
            return set()
        return {each.login for each in listed if each.push}

    def has_actions_token(self) -> bool:
        """That is the default, so it is assumed where GitHub will not say."""
        with suppress(ServiceError, LimitReached):
            return (self._login or self._viewer) == ACTIONS_BOT
        return True

    def has_personal_token(self) -> bool:
        with suppress(ServiceError):
            return not is_bot(self._login or ACTIONS_BOT)
        return False

    def may_change_workflows(self) -> bool:
        """Assumed of a token whose rights GitHub does not report."""
        app = self.api.credentials
        return app.may_change_workflows if isinstance(app, App) else not self.has_actions_token()

    def rules(self, branch: str) -> list[Rule]:
        """Of all rulesets, also for a branch that does not exist yet."""
        if branch not in self._rules:
            try:
                self._rules[branch] = self.api.pages(
                    f"{self.path}/rules/branches/{quote(branch, safe='')}", Rule
                )
            except ServiceError:  # the plan or the server may have no rulesets, and the push decides
                self._rules[branch] = []
        return self._rules[branch]

    def marker_of(self, post: Post) -> Marker | None:
        """A marker counts only in what the bot posted itself."""
        if isinstance(post, Pull):
            # Every workflow posts under one account, and a release's notes quote whatever anyone wrote.
            own = not post.from_fork and is_own_branch(post.branch)
            found = marker.first(post.body) if own else None
        else:
            found = marker.leading(post.body)
        return found if found and self._is_me(post.author) else None

    def posted(self, posts: Iterable[P], request: str) -> P | None:
        """What the bot has already posted in answer to a request."""
        return next((p for p in posts if (found := self.marker_of(p)) and found.request == request), None)

    def issue(self, number: int) -> Issue:
        return self.api.get(f"{self.path}/issues/{number}", Issue)

    def comments(self, number: int) -> list[Comment]:
        return self.api.pages(f"{self.path}/issues/{number}/comments", Comment)

    def pull(self, number: int) -> Pull:
        return self.api.get(f"{self.path}/pulls/{number}", Pull)

    def pulls(self, state: str) -> list[Pull]:
        """The newest first."""
        return self.api.pages(f"{self.path}/pulls", Pull, MOST_PULLS // PAGE, state=state)

    def open_pull_from(self, branch: str) -> Pull | None:
        """The oldest, since others may open further ones from the same branch."""
        head = f"{self.address.owner}:{branch}"
        pulls = self.api.pages(f"{self.path}/pulls", Pull, state="open", head=head)
        return pulls[-1] if pulls else None

    def _permission(self, login: str) -> str:
        try:
            path = f"{self.path}/collaborators/{quote(login, safe='')}/permission"
            return self.api.get(path, _Access).permission
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return "none"

    def _is_me(self, login: str) -> bool:
        if self._login:
            return login == self._login
        return login == ACTIONS_BOT or (is_bot(login) and login == self._viewer)

    @cached_property
    def _login(self) -> str | None:
        """None for an installation's token, such as that of Actions, which REST will not name."""
        if isinstance(self.api.credentials, App):
            return self.api.credentials.login
        try:
            return self.api.get("/user", _Account).login
        except Refused as refusal:
            if refusal.status != 403:
                raise
            return None

    @cached_property
    def _viewer(self) -> str:
        login: str = self.api.graphql("query { viewer { login } }")["viewer"]["login"]
        return login.removesuffix("[bot]") + "[bot]"

"""Requests to GitHub through PyGithub, under the run's deadline and with retries that never post twice.

PyGithub's own retries would repeat a POST and sleep for up to an hour, and its objects fetch behind the
caller's back. So it makes the requests, and their replies are validated here.
"""

import functools
import json
import math
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import tenacity
from github import Auth, Github
from pydantic import TypeAdapter

from bot import __version__
from bot.deadline import POLL_S, Deadline
from bot.errors import ServiceError
from bot.run.session import Session
from bot.trajectory.codec import map_text

T = TypeVar("T")
Json = Mapping[str, Any]

API_VERSION = "2022-11-28"
"""The one that every supported Enterprise Server knows."""
ATTEMPTS = 4
FIRST_PAUSE_S = 0.5
TIMEOUT_S = 15
"""GitHub gives up on a request after ten."""
LEAST_PATIENCE_S = 5
"""Two tries that are shorter than this would both be cut off on their way."""
PAGE, MOST_PAGES = 100, 30
_TOO_FAST = re.compile(r'rate limit|too quickly|"abuse"', re.IGNORECASE)
"""Replies to review threads meet a limit of their own, which GitHub reports as a failed validation."""
_NO_RIGHT = re.compile("not accessible by|must have .* (?:access|rights)", re.IGNORECASE)
_NO_COMMENTS = re.compile(r"\blocked\b|commenting is disabled|interactions .* restricted", re.IGNORECASE)
_NEXT = re.compile(r'<([^>]+)>;\s*rel="next"')


class Refused(ServiceError):
    """GitHub understood the request and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def bars_comments(self) -> bool:
        """Whether the cause is a conversation that is locked, full or limited, and not the token."""
        return self.status in (403, 422) and bool(_NO_COMMENTS.search(str(self)))


class Transient(ServiceError):
    """Worth another try. Unless GitHub named a wait, a write may have taken effect."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Credentials(Protocol):
    def auth(self) -> Auth.Auth | None: ...

    def renew(self) -> bool:
        """Whether there is a new token to try."""


@dataclass
class Allowance:
    """What is left of the hour's requests. Under the Actions token, all of a repository's runs share them."""

    remaining: float = math.inf
    renews_at: float = 0.0

    def note(self, headers: Mapping[str, str]) -> None:
        if headers.get("x-ratelimit-resource", "core") == "core":
            with suppress(KeyError, ValueError):
                self.remaining = int(headers["x-ratelimit-remaining"])
                self.renews_at = int(headers["x-ratelimit-reset"])

    def is_below(self, requests: int) -> bool:
        return self.remaining < requests and time.time() < self.renews_at


@dataclass(frozen=True)
class Api:
    url: str
    session: Session
    credentials: Credentials
    attempts: int = ATTEMPTS
    allowance: Allowance = field(default_factory=Allowance)

    def get(self, path: str, shape: type[T], **query: object) -> T:
        return self._request("GET", path, shape, query)[0]

    def pages(self, path: str, shape: type[T], most: int = MOST_PAGES, **query: object) -> list[T]:
        items: list[T] = []
        query["per_page"] = PAGE
        for _ in range(most):
            page, headers = self._request("GET", path, list[shape], query)  # type: ignore[valid-type]
            items += page
            if not (following := _NEXT.search(headers.get("link", ""))):
                break
            path, query = following[1], {}
        return items

    def location(self, path: str) -> str:
        """Where a download redirects to."""
        return self._request("GET", path, type(None))[1].get("location", "")

    def send(self, method: str, path: str, shape: type[T], body: Json | None = None) -> T:
        """A write that does no harm if it is repeated."""
        return self._request(method, path, shape, body=body)[0]

    def create(self, path: str, shape: type[T], body: Json, find: Callable[[], T | None]) -> T:
        """A write that must happen once. `find` looks for what an unclear attempt may have made."""
        tried = False

        def attempt() -> T:
            nonlocal tried
            if tried and (found := find()) is not None:
                return found
            tried = True
            return self._attempt("POST", path, shape, body=body)[0]

        return self._retrying()(attempt)

    def graphql(self, query: str, **variables: object) -> Any:
        url = re.sub(r"(/v3)?$", "/graphql", self.url, count=1)
        reply = self.send("POST", url, dict[str, Any], {"query": query, "variables": variables})
        if reply.get("errors") or not reply.get("data"):
            raise Refused(f"GitHub refused a GraphQL request: {_reasons(reply)}", 200)
        return reply["data"]

    def _request(
        self, method: str, path: str, shape: type[T], query: Json | None = None, body: Json | None = None
    ) -> tuple[T, dict[str, str]]:
        return self._retrying()(lambda: self._attempt(method, path, shape, query, body))

    def _retrying(self) -> tenacity.Retrying:
        def pause(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            named = error.retry_after if isinstance(error, Transient) else None
            return FIRST_PAUSE_S * 3.0 ** (state.attempt_number - 1) if named is None else named

        def stop(state: tenacity.RetryCallState) -> bool:
            return state.attempt_number >= self.attempts or pause(state) >= self.session.deadline.remaining

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Transient),
            wait=pause,
            stop=stop,
            sleep=lambda seconds: self.session.deadline.sleep(seconds),
            reraise=True,
        )

    def _attempt(
        self, method: str, path: str, shape: type[T], query: Json | None = None, body: Json | None = None
    ) -> tuple[T, dict[str, str]]:
        request = f"{method} {path.removeprefix(self.url).partition('?')[0]}"
        safe = map_text(body, self.session.redactor)
        exchange = functools.partial(self._exchange, self.credentials.auth(), method, path, query, safe)
        status, headers, text = patiently(exchange, self.session.deadline, f"GitHub did not answer {request}")
        self.allowance.note(headers)
        if status >= 400:
            raise self._failure(request, status, headers, text)
        try:
            return TypeAdapter(shape).validate_json(text or "null"), headers
        except ValueError:
            raise Transient(f"GitHub's answer to {request} could not be read.") from None

    def _exchange(
        self, auth: Auth.Auth | None, method: str, path: str, query: Json | None, body: Json | None
    ) -> tuple[int, dict[str, Any], str]:
        """On a connection of its own: PyGithub's are not safe to share, nor to reuse after a stall."""
        with Github(
            auth=auth,
            base_url=self.url,
            timeout=TIMEOUT_S,
            user_agent=f"greenpatch/{__version__}",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            api_version=API_VERSION,
        ) as client:
            accept = {"Accept": "application/vnd.github.full+json"}  # adds the addresses of private images
            return client.requester.requestJson(method, path, dict(query or {}), accept, body)

    def _failure(self, request: str, status: int, headers: Mapping[str, str], text: str) -> ServiceError:
        try:
            said = _reasons(json.loads(text))
        except (ValueError, AttributeError, TypeError):
            said = "no reason was given"
        message = f"GitHub answered {status} to {request}: {said.rstrip('.')}."
        if status == 429 or (status in (403, 422) and ("retry-after" in headers or _TOO_FAST.search(said))):
            seconds = _rate_limit_wait(headers)
            return Transient(f"{message} Its rate limit lifts in {seconds:,.0f} s.", seconds)
        if status >= 500 or status == 408:
            return Transient(message)
        if status == 401 and self.credentials.renew():
            return Transient(message, 0)
        if status == 401:
            message += " The token is wrong or has expired: check `github_token`, or the App's settings."
        elif status == 403 and _NO_RIGHT.search(said):
            message += " Check the token's permissions, such as the workflow's `permissions:`."
            if needed := headers.get("x-accepted-github-permissions"):
                message += f" This request takes `{needed}`."
        return Refused(message, status)


def patiently(exchange: Callable[[], T], deadline: Deadline, complaint: str) -> T:
    """Make a blocking request, but leave it after a stall with half the time left for another try."""
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(exchange())
        except Exception as error:
            result.set_exception(Transient(f"{complaint}: {error}"))

    patience = deadline.within(min(TIMEOUT_S, max(LEAST_PATIENCE_S, deadline.remaining / 2)))
    deadline.check()
    threading.Thread(target=work, daemon=True).start()
    while not wait([result], POLL_S).done:
        if patience.expired:
            raise Transient(f"{complaint} in time.")
    return result.result()


def _reasons(reply: Json) -> str:
    errors = [
        e.get("message") or json.dumps(e) if isinstance(e, dict) else e for e in reply.get("errors", ())
    ]
    return ": ".join(filter(None, [reply.get("message"), *errors]))[:500]


def _rate_limit_wait(headers: Mapping[str, str]) -> float:
    """In the order that GitHub's documentation gives."""
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    if (
        headers.get("x-ratelimit-remaining") == "0"
        and (at := headers.get("x-ratelimit-reset", "")).isdecimal()
    ):
        return max(1.0, float(at) - time.time())
    return 60.0

"""Reads a provider's error, and decides whether trying again can help."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from bot.models.model import BadRequest, ContextOverflow, Declined, ModelError, TransientError
from bot.models.providers import WORKSPACE_VARIABLE, Route

MAX_QUOTE = 500

_NO_CREDIT = re.compile(
    r"(spend|usage|hard)_limit_(reached|exceeded)|insufficient_quota|credit_balance_exhausted|billing_not_active"
    r"|billing_error|credit balance is too low|API usage limits",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input|request)[ _](is )?too[ _](long|large)"
    r"|maximum number of tokens",
    re.IGNORECASE,
)
"""A short cut. An overflow in other words is a `BadRequest`, and that leads to a fresh start too."""
_OVER_A_RATE_LIMIT = re.compile("request too large", re.IGNORECASE)
"""This one request is, so no wait would help."""
_BAD_GENERATION = re.compile(
    r"failed_generation|tool_use_failed|(malformed|generate|pars(e|ing)).{0,20}call", re.IGNORECASE
)
"""The fault is in what the model wrote, so the same request may do better."""
_POLICY = re.compile(r"polic(y|ies)|flagged|content_filter|moderation|safety|residency", re.IGNORECASE)
"""For an error's code or type."""
_ANY_OBJECTION = "invalid_prompt"
"""OpenAI's code for a flagged prompt, and OpenRouter's for any bad request. The message tells which."""
_STATUS_OF_KIND = {
    "authentication|api_key": 401,
    "permission": 403,
    "not_found": 404,
    "rate_limit": 429,
    "invalid|validation|bad_?request": 400,
}


def classify(route: Route, status: int, headers: Mapping[str, str], body: str) -> ModelError:
    """`status` is 200 for an error inside a reply, which names its own kind."""
    error = _error_object(body)
    kinds = [str(error[name]) for name in ("code", "type", "error_type") if error.get(name)]
    said = quote(route, _message(error) or body)
    text = f"{route.host} {'failed' if status == 200 else f'answered {status}'}: {said}"
    policies = (kind for kind in kinds if _POLICY.search(said if kind == _ANY_OBJECTION else kind))
    policy = next(policies, None) if status in (200, 400, 403, 422, 451) else None
    if status == 200:
        status = _inner_status(error, " ".join(kinds))

    if status in (400, 422) and _BAD_GENERATION.search(body):  # first, as the body quotes the model
        return TransientError(text, retry_after=0)
    if status == 402 or _NO_CREDIT.search(body):
        return ModelError(f"{text} Add credit to the account, or raise its spend limit.")
    if policy:
        return Declined(f"{text} Its code is {quote(route, policy)}")
    if status == 413 or (_OVER_A_RATE_LIMIT if status == 429 else _OVERFLOW).search(body):
        return ContextOverflow(text)
    advice = headers.get("x-should-retry")
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        return TransientError(text, retry_after=_retry_after(headers))
    return (BadRequest if status in (400, 422) else ModelError)(text + _remedy(route, status, said))


def quote(route: Route, text: str) -> str:
    """Someone else's words as one short sentence, without the key."""
    line = " ".join((text.replace(route.key, "[key]") if route.key else text).split())
    printable = "".join(filter(str.isprintable, line[:MAX_QUOTE]))
    return (printable.rstrip(".") or "no reason given") + "."


def _error_object(body: str) -> Mapping[str, object]:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(found, list) and found:  # Gemini
        found = found[0]
    if not isinstance(found, dict):
        return {"message": found}
    error = found.pop("error", None)  # its kind and its status may be inside it or beside it
    if isinstance(error, dict):
        return found | error
    return found | {"error": error} if error else found


def _message(error: Mapping[str, object]) -> str:
    """OpenRouter says only that its provider failed, and puts that provider's words aside."""
    aside = error.get("metadata")
    raw = aside.get("raw") if isinstance(aside, dict) else None
    words = [error[name] for name in ("error", "message") if error.get(name)] or [error]
    return ": ".join(str(part) for part in (*words, raw) if part)


def _inner_status(error: Mapping[str, object], kinds: str) -> int:
    for name in ("code", "status_code", "statusCode", "status"):
        if re.fullmatch(r"[45][0-9][0-9]", number := str(error.get(name))):
            return int(number)
    named = (
        status for pattern, status in _STATUS_OF_KIND.items() if re.search(pattern, kinds, re.IGNORECASE)
    )
    return next(named, 500)


def _remedy(route: Route, status: int, said: str) -> str:
    if "anthropic-workspace-id" in said:
        return f" Use a key that belongs to one workspace, or set {WORKSPACE_VARIABLE}."
    if status in (401, 403):
        return f" Check the key in {route.key_source}." if route.key else f" Put a key in {route.key_source}."
    if status in (404, 405):
        return f" Check the model's name, {route.name}, and `base_url`."
    if 300 <= status < 400:
        return " A redirect is never followed: set `base_url` to the final address."
    return ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None

"""Reads a provider's error, and decides whether trying again can help."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from bot.models.model import ContextOverflow, ModelError, TransientError
from bot.models.providers import WORKSPACE_VARIABLE, Route

MAX_QUOTE = 500

_NO_CREDIT = re.compile(
    r"spend_limit_(reached|exceeded)|insufficient_quota|credit_balance_exhausted|billing_not_active"
    r"|billing_error|credit balance is too low|API usage limits",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"prompt is too long|context_length_exceeded|maximum context length|exceed_context_size_error"
    r"|exceeds? (the )?(available )?context (window|size|limit)|exceeds the maximum number of tokens"
    r"|request_too_large",
    re.IGNORECASE,
)
_STATUS_OF_KIND = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
}


def classify(route: Route, status: int, headers: Mapping[str, str], body: str) -> ModelError:
    """`status` is 200 for an error inside a reply, which may have been billed and names its own kind."""
    error = _error_object(body)
    billed = status == 200
    said = quote(route, str(error.get("message") or error or body))
    text = f"{route.host} {'failed' if billed else f'answered {status}'}: {said}"
    if billed:
        status = _inner_status(error)

    if status == 402 or _NO_CREDIT.search(body):
        return ModelError(f"{text} Add credit to the account, or raise its spend limit.", billed=billed)
    if status == 413 or (status != 429 and _OVERFLOW.search(body)):
        return ContextOverflow(text, billed=billed)
    advice = headers.get("x-should-retry")
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        return TransientError(text, billed=billed, retry_after=_retry_after(headers))
    return ModelError(text + _remedy(route, status, said), billed=billed)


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
    if isinstance(found, dict):
        found = found.get("error") or found
    return found if isinstance(found, dict) else {"message": found}


def _inner_status(error: Mapping[str, object]) -> int:
    code = error.get("code")
    if isinstance(code, int) and 400 <= code < 600:
        return code
    return _STATUS_OF_KIND.get(str(error.get("type"))) or _STATUS_OF_KIND.get(str(code), 500)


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

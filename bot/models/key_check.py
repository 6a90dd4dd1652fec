"""Tries the key on the list of models, which costs nothing."""

import httpx

from bot.models.anthropic import Anthropic
from bot.models.families import family
from bot.models.model import ModelError
from bot.models.providers import Route
from bot.models.wire import bearer

TIMEOUT_S = 15


def list_status(route: Route) -> int:
    """The HTTP status of a request for the list. Raises `ModelError` if there is no answer."""
    if route.provider.wire == "anthropic":
        wire = Anthropic(route, family(route.model), None)
        path, headers = wire.path().removesuffix("/messages") + "/models", wire.headers()
    else:
        path, headers = "/models", bearer(route)
    base = httpx.URL(route.url)
    url = base.copy_with(path=base.path.rstrip("/") + path)
    try:
        with httpx.stream("GET", url, headers=headers, timeout=TIMEOUT_S) as response:
            return response.status_code
    except httpx.HTTPError as error:
        raise ModelError(f"{route.host} did not answer: {error}. Check `base_url` and the network.") from None

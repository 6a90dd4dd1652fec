"""Tries the key on a request that costs nothing."""

import httpx

from bot.models.model import ModelError
from bot.models.providers import Route

TIMEOUT_S = 15


def key_status(route: Route) -> int:
    """The HTTP status of the answer. Raises `ModelError` if there is none."""
    # OpenRouter lists its models to anyone.
    url = route.endpoint("key" if route.provider.name == "openrouter" else "models")
    try:
        with httpx.stream("GET", url, headers=route.headers, timeout=TIMEOUT_S) as response:
            return response.status_code
    except httpx.HTTPError as error:
        raise ModelError(f"{route.host} did not answer: {error}. Check `base_url` and the network.") from None

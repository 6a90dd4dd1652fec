"""From the settings to a model that is ready to be called. Nothing is sent yet."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from bot.errors import InputError
from bot.models.anthropic import Anthropic
from bot.models.chat import Chat
from bot.models.families import family
from bot.models.model import Model
from bot.models.prices import Tariff, flat, listed
from bot.models.providers import Route, full_name, keys, main_model, route
from bot.models.responses import Responses
from bot.models.wire import Wire
from bot.settings import Settings

__all__ = ["connect", "keys"]

_WIRES: dict[str, type[Wire]] = {
    "anthropic": Anthropic,
    "responses": Responses,
    "chat": Chat,
}
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def connect(
    settings: Settings,
    name: str | None = None,
    *,
    environ: Mapping[str, str] = os.environ,
    warn: Callable[[str], None] = lambda _: None,
) -> Model:
    """The main model, or the one that `name` gives. Raises `InputError` for settings that cannot work."""
    from bot.models.remote import RemoteModel  # loads httpx, which `keys` does not need

    main = main_model(settings, environ)
    target = route(full_name(name) if name else main, settings, environ)
    limits = family(target.model)
    tariff = _tariff(target, main, settings)
    given_window = settings.context_window if main.startswith(f"{target.prefix}:") else None
    window = given_window or tariff.window or limits.window
    effort = (settings.effort or limits.default_effort) if limits.takes_effort else None

    if settings.effort and not effort:
        warn(f"{target.name} takes no `effort`, so none is sent.")
    if target.prefix == "ollama" and not given_window:
        window = window or target.assumed_window  # its list of models does not say
        warn(f"Ollama cuts long prompts. Give it OLLAMA_CONTEXT_LENGTH={window}, or set `context_window`.")
    if target.key and target.url.lower().startswith("http:") and not _LOOPBACK.fullmatch(target.host):
        warn(f"The key goes to {target.host} unencrypted, because `base_url` is not https.")

    wire = _WIRES[target.provider.wire](target, replace(limits, window=window), effort)
    return RemoteModel(wire, tariff, warn)


def _tariff(target: Route, main: str, settings: Settings) -> Tariff:
    """`price` is the main model's. Another model takes it only from the same provider, and if unlisted."""
    given = flat(*settings.price) if settings.price and main.startswith(f"{target.prefix}:") else None
    if given and target.name == main:
        return given
    if target.prefix == "ollama":
        return given or flat(0, 0)
    if tariff := listed(target.model, target.provider.price_list, target.url) or given:
        return tariff
    raise InputError(
        f"The price of {target.name} is not known, so the cost limit could not hold. Check the name, or set "
        "`price` to INPUT,OUTPUT in USD per million tokens (0,0 if it is free). It applies to the provider "
        "of `model`."
    )

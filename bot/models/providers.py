"""Where a model's name leads, and which key may go there. Cheap to import."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from bot.errors import InputError
from bot.models.vendors import host_owner, key_owner
from bot.settings import Settings

ANTHROPIC_VERSION = "2026-10-21"
WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"


@dataclass(frozen=True)
class Provider:
    name: str
    wire: Literal["anthropic", "responses", "chat"]
    url: str | None = None
    variable: str | None = None
    """Where its key usually is."""
    hosts: str | None = None
    """A pattern for the hosts that are its own."""
    default_model: str | None = None
    price_list: str | None = None
    """Its id in genai-prices."""


_PROVIDERS = (
    Provider(
        "anthropic",
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        hosts=r"api\.anthropic\.com",
        default_model="claude-sonnet-5-6",
        price_list="anthropic",
    ),
    Provider(
        "openai",
        "responses",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        hosts=r"(\w+\.)?api\.openai\.com",
        default_model="gpt-6.2-sol",
        price_list="openai",
    ),
    Provider(
        "azure",
        "responses",
        variable="AZURE_OPENAI_API_KEY",
        hosts=r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)",
        price_list="azure",
    ),
    Provider(
        "openrouter",
        "chat",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        hosts=r"(\w+\.)?openrouter\.ai",
        price_list="openrouter",
    ),
    Provider(
        "deepseek",
        "chat",
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
        hosts=r"api\.deepseek\.com",
        price_list="deepseek",
    ),
    Provider(
        "gemini",
        "chat",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        hosts=r"generativelanguage\.googleapis\.com",
        price_list="google",
    ),
    Provider("ollama", "chat", "http://localhost:11434/v1"),
    Provider("chat", "chat"),
)
PROVIDERS = {provider.name: provider for provider in _PROVIDERS}


@dataclass(frozen=True, repr=False)
class Route:
    """One model at one address."""

    name: str
    """As `PROVIDER:MODEL`."""
    provider: Provider
    url: str
    key: str
    key_source: str
    """Where the key came from, or where one may be put, in words for an error."""
    workspace: str = ""
    """Anthropic refuses a key that reaches several workspaces, unless the request names one."""

    @property
    def prefix(self) -> str:
        return self.name.partition(":")[0]

    @property
    def model(self) -> str:
        return self.name.partition(":")[2]

    @property
    def host(self) -> str:
        return _host(self.url)

    @property
    def assumed_window(self) -> int:
        """A vendor refuses a prompt that is too long. Anyone's own server may cut it in silence."""
        return 128_000 if self.provider.hosts or host_owner(self.host) else 32_000

    @property
    def headers(self) -> dict[str, str]:
        if self.provider.wire == "anthropic":
            headers = {
                "anthropic-version": ANTHROPIC_VERSION,
                "anthropic-workspace-id": self.workspace,
                "x-api-key": self.key,
            }
        elif self.provider.name == "azure":
            headers = {"api-key": self.key}
        else:
            headers = {"authorization": self.key and f"Bearer {self.key}"}
        return {name: value for name, value in headers.items() if value}

    def endpoint(self, name: str) -> str:
        """Anthropic's address is usually given without its `/v1`, and the others' with it."""
        url = urlsplit(self.url)
        path = url.path.rstrip("/")
        if self.provider.wire == "anthropic":
            path = path.removesuffix("/v1") + "/v1"
        return url._replace(path=f"{path}/{name}").geturl()


def keys(settings: Settings, environ: Mapping[str, str]) -> list[str]:
    """Every provider's key that is in sight, used or not."""
    found = [_given_key(settings), *(_usual_key(provider, environ) for provider in _PROVIDERS)]
    return [key for key in found if key]


def main_model(settings: Settings, environ: Mapping[str, str]) -> str:
    """The `model` setting as `PROVIDER:MODEL`, or the default for the key that is set."""
    if settings.model:
        return full_name(settings.model)
    if owner := PROVIDERS.get(key_owner(_given_key(settings)) or ""):
        candidates = [owner]
    elif settings.api_key and not settings.base_url:
        raise InputError("The `api_key` does not show whose it is. Set `model`, such as anthropic:NAME.")
    else:
        candidates = [each for each in _PROVIDERS if settings.api_key or _usual_key(each, environ)]
    if not candidates:
        raise InputError(
            "No model key is set. Set ANTHROPIC_API_KEY or OPENAI_API_KEY (in a workflow, the input "
            "api-key), or set `model` to one that needs no key, such as ollama:NAME."
        )
    provider = candidates[0]
    if not provider.default_model:
        raise InputError(f"{provider.name} has no default model. Set `model` to {provider.name}:NAME.")
    return f"{provider.name}:{provider.default_model}"


def full_name(name: str) -> str:
    prefix, _, model = (part.strip() for part in name.partition(":"))
    prefix = prefix.lower()
    if prefix in PROVIDERS and model:
        return f"{prefix}:{model}"
    nearest = difflib.get_close_matches(prefix, PROVIDERS, n=1) if model else []
    hint = f" Did you mean {nearest[0]}:{model}?" if nearest else ""
    raise InputError(f"The model {name!r} is not PROVIDER:NAME with one of {', '.join(PROVIDERS)}.{hint}")


def route(name: str, settings: Settings, environ: Mapping[str, str]) -> Route:
    """`base_url` and `api_key` belong to the main model's provider. Any other has its own address and key."""
    provider = PROVIDERS[name.partition(":")[0]]
    shared = main_model(settings, environ).startswith(f"{provider.name}:")
    url = (settings.base_url if shared else None) or provider.url
    if not url:
        raise InputError(f"{name} needs `base_url`, which applies to the provider of `model` alone.")
    host = _host(url)
    operator = next((each for each in _PROVIDERS if each.hosts and re.fullmatch(each.hosts, host)), None)
    if operator:  # a known host decides whose key and whose prices apply, whatever format is spoken to it
        provider = replace(operator, wire=provider.wire)

    key, source = _find_key(provider, settings, environ, shared=shared)
    if operator and not key:
        raise InputError(f"{name} needs a key. Put it in {source}.")
    if not re.fullmatch(r"[ -~]*", key):
        raise InputError(f"The key in {source} holds a line break or a character that no key has.")
    if (owner := key_owner(key)) and host_owner(host) not in (None, owner):
        raise InputError(
            f"The key in {source} is for {owner}, so it is not sent to {host}. Give that host's own key."
        )
    if not owner and not (shared and settings.base_url) and key == _usual_key(provider, environ):
        _require_no_other_address(provider, environ)
    workspace = environ.get(WORKSPACE_VARIABLE, "").strip() if provider.wire == "anthropic" else ""
    if not re.fullmatch(r"[\w-]*", workspace, re.ASCII):
        raise InputError(f"{WORKSPACE_VARIABLE} is not the id of a workspace, such as wrkspc_01AB.")
    return Route(name, provider, url, key, source, workspace)


def _find_key(
    provider: Provider, settings: Settings, environ: Mapping[str, str], *, shared: bool
) -> tuple[str, str]:
    """The key, and `Route.key_source`."""
    setting, variable = "the `api_key` setting", f"the variable {provider.variable}"
    if shared and settings.api_key:
        return _given_key(settings), setting
    if not provider.variable:
        return "", setting
    key = _usual_key(provider, environ)
    return key, f"{setting} or {variable}" if shared and not key else variable


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise InputError("`base_url` has a host or a port that is not valid.") from None
    return (parts.hostname or "").rstrip(".")


def _require_no_other_address(provider: Provider, environ: Mapping[str, str]) -> None:
    """Vendors tell people to put their key in OPENAI_API_KEY, and their address in OPENAI_BASE_URL."""
    variable = f"{provider.name.upper()}_BASE_URL"
    address = environ.get(variable, "").strip()
    if address and provider.hosts and not re.search(provider.hosts, address):
        raise InputError(
            f"{variable} suggests that the key in {provider.variable} is another host's, but is never "
            "followed. Set `base_url` to that address, or unset the variable."
        )


def _given_key(settings: Settings) -> str:
    return settings.api_key.get_secret_value().strip() if settings.api_key else ""


def _usual_key(provider: Provider, environ: Mapping[str, str]) -> str:
    return environ.get(provider.variable, "").strip() if provider.variable else ""
